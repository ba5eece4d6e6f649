// The kit's own tests. Each test file defines a suite, and plan.txt gives its tier and its needs.
//
//     KIT_SUITE(ranges)
//     {
//         tcase_add_test(tests, neighbours_merge);
//     }
//
// Tests run from the root of the checkout. KIT_BUILD is the build folder, KIT_NVCC the command that compiles
// CUDA.
#pragma once

#include <check.h>

void suites_register(const char *name, void (*add_tests)(TCase *tests));

// "gpu" in a suite whose name begins with gpu_, and "sim" in any other.
const char *suites_device(void);

// Check cannot say how many tests a skipped suite has, so we count them as they are added.
void suites_add_test(TCase *tests, const TTest *test, int signal, int exit_value, int start, int end);
#define _tcase_add_test suites_add_test

#define REGISTER_SUITE(name, add_tests)                                                                      \
    __attribute__((constructor)) static void register_##name(void)                                           \
    {                                                                                                        \
        suites_register(#name, add_tests);                                                                   \
    }

#define KIT_SUITE(name)                                                                                      \
    static void add_##name(TCase *tests);                                                                    \
    REGISTER_SUITE(name, add_##name)                                                                         \
    static void add_##name(TCase *tests)

// The same tests twice: in the simulator, and as gpu_NAME on the GPU.
#define KIT_SUITE_ON_BOTH(name)                                                                              \
    static void add_##name(TCase *tests);                                                                    \
    REGISTER_SUITE(gpu_##name, add_##name)                                                                   \
    KIT_SUITE(name)
