// A race between operations that come through helpers names the calls that tell the two apart.
#include "tests/kit.h"

static char *check_program(gconstpointer path)
{
    g_autofree char *source = kit_read(path), *expected = kit_directive(source, "expect");
    g_autoptr(Outcome) outcome = kit_run("check", "--gpus 2 %s", (const char *)path);
    if (expected == NULL || outcome_count(outcome, "kind", "race") != 1)
        return outcome_problem(outcome, "it must have one race, and say what its report holds");
    return kit_unmet_expectation(source, outcome);
}

START_TEST(a_race_names_the_calls_at_which_its_chains_differ)
{
    g_autoptr(GPtrArray) programs = kit_glob("autograder/tests/call_chains/*.cu");
    kit_check_all(programs, check_program);
}
END_TEST

KIT_SUITE(call_chains)
{
    tcase_add_test(tests, a_race_names_the_calls_at_which_its_chains_differ);
}
