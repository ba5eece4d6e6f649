// Runs every suite. CK_RUN_SUITE=name runs one. Suites named gpu_* need a GPU, and count as skipped without.
#include "tests/suites.h"

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

enum { TEST_TIMEOUT_SECONDS = 900 };

typedef struct {
    const char *name;
    void (*add_tests)(TCase *tests);
} Registration;

static GArray *registrations;

void suites_register(const char *name, void (*add_tests)(TCase *tests))
{
    if (registrations == NULL)
        registrations = g_array_new(FALSE, FALSE, sizeof(Registration));
    Registration registration = {name, add_tests};
    g_array_append_val(registrations, registration);
}

int main(void)
{
    SRunner *runner = srunner_create(NULL);
    for (guint i = 0; i < registrations->len; i++) {
        Registration entry = g_array_index(registrations, Registration, i);
        Suite *suite = suite_create(entry.name);
        TCase *tests = tcase_create(entry.name);
        tcase_set_timeout(tests, TEST_TIMEOUT_SECONDS);
        entry.add_tests(tests);
        suite_add_tcase(suite, tests);
        srunner_add_suite(runner, suite);
    }
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed != 0;
}
