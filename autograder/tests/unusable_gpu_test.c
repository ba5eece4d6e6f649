// A GPU that cannot be used is never the student's error.
#include "tests/kit.h"

#define SOLUTION "3 --solution --exercise 3"

static const struct {
    const char *trouble;
    const char *cause;
} TROUBLES[] = {
    {"old-driver", "the NVIDIA driver is too old: it supports CUDA 11.4"},
    {"broken", "the NVIDIA driver does not start"},
    {"old-card", "cannot build code for the Mock Card 0 (sm_30)"},
    {"busy", "the Mock Card 0 is busy"},
    {"full", "the Mock Card 0 is full"},
    {"failing", "there is no room for"},
};

static void use_mock(const char *trouble)
{
    kit_use_driver("mock");
    g_setenv("MOCK_GPU", trouble, TRUE);
}

START_TEST(the_simulator_takes_over_and_the_cause_is_given)
{
    use_mock(TROUBLES[_i].trouble);
    g_autoptr(Outcome) outcome = kit_run("grade", SOLUTION " --device auto");
    ck_assert_says(outcome, "The GPU is not used: ");
    ck_assert_says(outcome, TROUBLES[_i].cause);
    ck_assert_says(outcome, "run in the simulator");
    ck_assert_outcome(outcome, outcome->status == 0);
}
END_TEST

START_TEST(a_driver_that_is_slow_to_start_costs_no_points)
{
    use_mock("slow");
    g_autofree char *solution = kit_read("solutions/lab3-events/lab3.cu");
    g_autofree char *pausing =
        g_strconcat(solution, "#include <unistd.h>\nstatic int paused = usleep(200000);\n", NULL);
    g_autofree char *path = kit_write("lab3.cu", pausing);
    g_autoptr(Outcome) outcome = kit_run("grade", "3 %s --device auto", path);
    ck_assert_outcome(outcome, outcome->status == 0);
}
END_TEST

START_TEST(doctor_lists_the_card_and_gives_the_cause)
{
    use_mock("busy");
    g_autoptr(Outcome) outcome = kit_shell(STREAMLAB " doctor");
    ck_assert_says(outcome, "GPU 0 Mock Card 0 (sm_80)");
    ck_assert_says(outcome, "Will use the simulator, which gives the same scores: the Mock Card 0 is busy");
}
END_TEST

START_TEST(asking_for_the_gpu_then_fails)
{
    use_mock(TROUBLES[_i].trouble);
    g_autoptr(Outcome) outcome = kit_run("grade", SOLUTION " --device gpu");
    ck_assert_says(outcome, TROUBLES[_i].cause);
    ck_assert_says(outcome, "Score: incomplete");
    ck_assert_outcome(outcome, outcome->status == 2);
}
END_TEST

START_TEST(no_gpu_is_no_trouble)
{
    use_mock("absent");
    g_autoptr(Outcome) outcome = kit_run("grade", SOLUTION " --device auto");
    ck_assert_outcome(outcome, outcome->status == 0 && !outcome_says(outcome, "The GPU is not used"));
    g_autoptr(Outcome) demanded = kit_run("grade", SOLUTION " --device gpu");
    ck_assert_says(demanded, "there is no NVIDIA GPU or driver");
    ck_assert_outcome(demanded, demanded->status == 2);
}
END_TEST

START_TEST(check_starts_again_when_the_card_fails)
{
    use_mock("failing");
    g_autoptr(Outcome) outcome =
        kit_run("check", "autograder/tests/cases/wait-before-record.bad.cu --device auto");
    ck_assert_says(outcome, "starting again in the simulator");
    ck_assert_outcome(outcome, outcome->status == 1 && outcome_count(outcome, "kind", "race") == 1);
}
END_TEST

KIT_SUITE(unusable_gpu)
{
    tcase_add_loop_test(tests, the_simulator_takes_over_and_the_cause_is_given, 0, G_N_ELEMENTS(TROUBLES));
    tcase_add_test(tests, a_driver_that_is_slow_to_start_costs_no_points);
    tcase_add_test(tests, doctor_lists_the_card_and_gives_the_cause);
    tcase_add_loop_test(tests, asking_for_the_gpu_then_fails, 0, G_N_ELEMENTS(TROUBLES));
    tcase_add_test(tests, no_gpu_is_no_trouble);
    tcase_add_test(tests, check_starts_again_when_the_card_fails);
}
