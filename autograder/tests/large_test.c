// Programs of real sizes get exact verdicts, and one past the budget gets none.
#include "tests/kit.h"

#include <string.h>

static const struct {
    const char *name;
    const char *race;
} PROGRAMS[] = {
    {"chunked-overlap", "kernel bell reads d_in, bytes 264241148-264241151"},
    {"many-launches", "error[race]: `spread` may"},
    {"interleaved", "d_cells, 33554432 of bytes 0-67108859"},
};

START_TEST(a_right_program_is_clean_and_one_slip_is_found)
{
    g_autoptr(Outcome) right = kit_run("check", "autograder/tests/large/%s.cu", PROGRAMS[_i].name);
    ck_assert_outcome(right, right->status == 0 && strcmp(right->out, "0 wrong\n") == 0);
    g_autoptr(Outcome) wrong = kit_run("check", "autograder/tests/large/%s.cu -DMISTAKE", PROGRAMS[_i].name);
    ck_assert_outcome(wrong, wrong->status == 1 && outcome_count(wrong, "kind", "race") == 1);
    ck_assert_says(wrong, PROGRAMS[_i].race);
}
END_TEST

KIT_SUITE_ON_BOTH(large)
{
    tcase_add_loop_test(tests, a_right_program_is_clean_and_one_slip_is_found, 0, G_N_ELEMENTS(PROGRAMS));
}

START_TEST(an_endless_kernel_is_past_the_budget)
{
    g_autofree char *path =
        kit_write("endless.cu", "__global__ void spin(volatile int *p) { while (*p == 0) {} }\n"
                                "int main() { int *d; cudaMalloc(&d, 4); spin<<<1, 1>>>(d); }\n");
    g_autoptr(Outcome) outcome = kit_run("check", "%s", path);
    ck_assert_says(outcome, "endless.cu:1: cannot judge: kernel `spin` is past the simulator's budget");
    ck_assert_outcome(outcome, outcome->status == 2);
}
END_TEST

START_TEST(a_long_run_shows_progress)
{
    g_autofree char *path = kit_write("slow.cu", "#include <unistd.h>\nint main() { sleep(12); }\n");
    g_autoptr(Outcome) outcome = kit_run("check", "%s", path);
    ck_assert_says(outcome, "streamlab: still running after 5 s; 0 kernels simulated");
    ck_assert_outcome(outcome, outcome->status == 0);
}
END_TEST

KIT_SUITE(large_budget)
{
    tcase_add_test(tests, an_endless_kernel_is_past_the_budget);
    tcase_add_test(tests, a_long_run_shows_progress);
}
