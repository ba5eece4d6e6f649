// A run of these tests that is mistyped, or that runs nothing, is no success.
#include "tests/kit.h"

#include <string.h>

#define RUN KIT_BUILD "/tests/run "

static const struct {
    const char *command;
    const char *message;
} FAILURES[] = {
    {RUN "trace lasb", "No suite matches \"lasb\". The suites are: "},
    {RUN "trace -lasb", " labs "},
    {"LAB=33 " RUN "trace", "There is no lab \"33\". LAB takes one of: 1 "},
    {RUN "trace -trace", "No test ran, and that is a failure. 0 passed, 0 failed, 0 skipped"},
    {"CUDA_VISIBLE_DEVICES=-1 " RUN "gpu_ptx", "gpu_ptx is skipped: it needs a GPU. No test ran"},
};

START_TEST(a_run_that_tests_nothing_fails_and_says_why)
{
    g_autoptr(Outcome) outcome = kit_shell("%s", FAILURES[_i].command);
    ck_assert_says(outcome, FAILURES[_i].message);
    ck_assert_outcome(outcome, outcome->status != 0);
}
END_TEST

// In a checkout that has only the plan, the cases' table cannot be read.
START_TEST(a_missing_file_fails_its_test_and_the_run)
{
    g_autoptr(Outcome) outcome = kit_shell(
        "run=$(realpath " RUN ") && cp -R --parents autograder/tests/plan.txt scripts/needs '%1$s' && "
        "cd '%1$s' && LAB= \"$run\" cases batch_names",
        kit_folder());
    ck_assert_says(outcome, "cannot read autograder/tests/cases/expected.tsv");
    ck_assert_says(outcome, "batch_names passed");
    ck_assert_says(outcome, "These failed: cases");
    ck_assert_outcome(outcome,
                      outcome->status == 1 && g_str_has_suffix(outcome->out, " 1 failed, 0 skipped\n"));
}
END_TEST

// The list has each job's needs after its name.
START_TEST(the_quick_tier_needs_nothing_and_the_slow_one_has_the_rest)
{
    g_autoptr(Outcome) quick = kit_shell(RUN "--list --tier=quick");
    ck_assert_outcome(quick, outcome_says(quick, "cases") && strchr(quick->out, ' ') == NULL);
    g_autoptr(Outcome) both = kit_shell("{ " RUN "--list --tier=quick; " RUN "--list --tier=slow; } | sort"),
                       all = kit_shell(RUN "--list | sort"),
                       named = kit_shell(RUN "--list --tier=quick html");
    ck_assert_str_eq(both->out, all->out);
    ck_assert_str_eq(named->out, "html chromium\n");
}
END_TEST

KIT_SUITE(test_runner)
{
    tcase_add_loop_test(tests, a_run_that_tests_nothing_fails_and_says_why, 0, G_N_ELEMENTS(FAILURES));
    tcase_add_test(tests, a_missing_file_fails_its_test_and_the_run);
    tcase_add_test(tests, the_quick_tier_needs_nothing_and_the_slow_one_has_the_rest);
}
