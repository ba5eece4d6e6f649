// The short run of each fuzzer, from a fixed seed.
#include "tests/kit.h"

START_TEST(no_fuzzer_finds_anything)
{
    g_autoptr(Outcome) outcome = kit_shell("env -u MAKEFLAGS make -s test-fuzz BUILD=" KIT_BUILD);
    ck_assert_outcome(outcome, outcome->status == 0 && outcome_says(outcome, ": Done "));
    g_print("%s", outcome->out);
}
END_TEST

KIT_SUITE(fuzz)
{
    tcase_add_test(tests, no_fuzzer_finds_anything);
}
