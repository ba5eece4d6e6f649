// The kit's own tests. Each test file defines one suite with KIT_SUITE, and main.c runs them all.
//
//     KIT_SUITE(ranges)
//     {
//         tcase_add_test(tests, neighbours_merge);
//     }
//
// Tests run from the root of the checkout. KIT_BUILD is the build folder, KIT_NVCC the compiler.
#pragma once

#include <check.h>

void suites_register(const char *name, void (*add_tests)(TCase *tests));

#define KIT_SUITE(name)                                                                                      \
    static void add_##name(TCase *tests);                                                                    \
    __attribute__((constructor)) static void register_##name(void)                                           \
    {                                                                                                        \
        suites_register(#name, add_##name);                                                                  \
    }                                                                                                        \
    static void add_##name(TCase *tests)
