// Runs the suites that the arguments name, or all but those named with a leading minus. A name may end in *.
// Suites named gpu_* need a GPU, and count as skipped without one.
#include "tests/suites.h"

#include <dlfcn.h>
#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#undef _tcase_add_test

enum { TEST_TIMEOUT_SECONDS = 1800, MAX_MESSAGE_BYTES = 1 << 16 };

typedef struct {
    const char *name;
    void (*add_tests)(TCase *tests);
} Registration;

static GArray *registrations;
static bool on_gpu;
static int added;

void suites_register(const char *name, void (*add_tests)(TCase *tests))
{
    if (registrations == NULL)
        registrations = g_array_new(FALSE, FALSE, sizeof(Registration));
    g_array_append_val(registrations, ((Registration){name, add_tests}));
}

const char *suites_device(void)
{
    return on_gpu ? "gpu" : "sim";
}

void suites_add_test(TCase *tests, const TTest *test, int signal, int exit_value, int start, int end)
{
    added += end - start;
    _tcase_add_test(tests, test, signal, exit_value, start, end);
}

// Asked in a child, since CUDA does not survive the forks that Check makes.
static bool has_gpu(void)
{
    int status;
    if (fork() == 0) {
        void *driver = dlopen("libcuda.so.1", RTLD_NOW);
        int (*start)(unsigned) = driver == NULL ? NULL : dlsym(driver, "cuInit");
        _exit(start == NULL || start(0) != 0);
    }
    return wait(&status) > 0 && status == 0;
}

static bool is_wanted(const char *name, char **patterns)
{
    bool named = false, any_named = false;
    for (; *patterns != NULL; patterns++) {
        if ((*patterns)[0] == '-' && g_pattern_match_simple(*patterns + 1, name))
            return false;
        any_named |= (*patterns)[0] != '-';
        named |= g_pattern_match_simple(*patterns, name);
    }
    return named || !any_named;
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    bool gpu_present = has_gpu();
    int passed = 0, failed = 0, skipped = 0;
    check_set_max_msg_size(MAX_MESSAGE_BYTES);
    for (guint i = 0; i < registrations->len; i++) {
        Registration entry = g_array_index(registrations, Registration, i);
        if (!is_wanted(entry.name, argv + 1))
            continue;
        Suite *suite = suite_create(entry.name);
        TCase *tests = tcase_create(entry.name);
        tcase_set_timeout(tests, TEST_TIMEOUT_SECONDS);
        added = 0;
        entry.add_tests(tests);
        suite_add_tcase(suite, tests);
        SRunner *runner = srunner_create(suite);
        on_gpu = g_str_has_prefix(entry.name, "gpu_");
        if (on_gpu && !gpu_present) {
            skipped += added;
        } else {
            srunner_run_all(runner, CK_NORMAL);
            failed += srunner_ntests_failed(runner);
            passed += srunner_ntests_run(runner) - srunner_ntests_failed(runner);
        }
        srunner_free(runner);
    }
    printf("%d passed, %d failed, %d skipped\n", passed, failed, skipped);
    return failed != 0;
}
