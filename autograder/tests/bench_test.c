// The benchmark's arithmetic and honesty, with stand-ins for the tools that it times; and its programs.
#include "tests/kit.h"

// `kit` and `loops` are the bodies of scripts that stand for streamlab and for the scalar baseline.
static Outcome *bench(const char *kit, const char *loops, const char *rows)
{
    g_autofree char *no_gpu = g_strconcat("case $* in *gpu*) exit 2;; esac\n", kit, NULL);
    g_free(kit_write("kit", no_gpu));
    g_free(kit_write("loops", loops));
    return kit_shell(
        "export WORK='%s'; chmod +x $WORK/kit $WORK/loops; STREAMLAB=$WORK/kit HOST_CC=true CUDA_CC=true "
        "RUN_MAKE=$WORK/kit SEED=0 RUNS=3 " KIT_BUILD "/bench/bench %s",
        kit_folder(), rows);
}

// The rounds of the first kernel get the seeds 0, 1 and 2, and those of the second 3, 4 and 5.
START_TEST(it_gives_medians_and_judges_them)
{
    g_autoptr(Outcome) outcome =
        bench("echo sum; case $SEED in 0) echo 9;; 1) echo 0.01;; 2) echo 0.05;; *) echo 0.2;; esac",
              "echo sum; echo 0.01", "kernels");
    ck_assert_says(outcome,
                   "| Simulated saxpy, on one core | 50.0 ms | 10.0 ms | 5.00x | at most 10x: met | 3 |");
    ck_assert_says(outcome, "| 200 ms | 10.0 ms | 20.0x | at most 10x: **missed** | 3 |");
    ck_assert_outcome(outcome, outcome->status == 0);
}
END_TEST

START_TEST(wrong_work_gets_no_figure)
{
    static const struct {
        const char *kit, *row, *message;
    } faults[] = {
        {"echo other sum; echo 0.01", "kernels", "the kernel gives other sum, and the loop sum"},
        {"echo sum; echo 0.01; exit 1", "kernels", "This failed: $STREAMLAB check"},
        {"echo Score: 90/100", "grade-sim", "This did not print Score: 100/100"},
    };
    g_autoptr(Outcome) outcome = bench(faults[_i].kit, "echo sum; echo 0.01", faults[_i].row);
    ck_assert_says(outcome, faults[_i].message);
    ck_assert_says(outcome, "| **failed** |");
    ck_assert_outcome(outcome, outcome->status == 1 && !outcome_says(outcome, "at most"));
}
END_TEST

START_TEST(rows_are_skipped_with_a_reason_or_refused)
{
    g_autoptr(Outcome) skipped = bench("", "", "recording");
    g_autoptr(Outcome) unknown = bench("", "", "recording kernel");
    ck_assert_says(skipped, "| skipped: there is no usable GPU |");
    ck_assert_says(unknown, "There is no row \"kernel\". The rows are: grade-gpu");
    ck_assert_outcome(unknown, skipped->status == 0 && unknown->status == 1 && unknown->out[0] == '\0');
}
END_TEST

START_TEST(no_two_students_hand_in_the_same)
{
    g_autoptr(Outcome) outcome =
        kit_shell("bench/make-class solutions/lab3-events/lab3.cu 30 1 '%1$s/class' && cd '%1$s/class' && "
                  "cksum */lab3.cu | cut -d ' ' -f 1 | sort -u | wc -l && "
                  "grep -ch cudaStreamWaitEvent */lab3.cu | sort -u | wc -l",
                  kit_folder());
    ck_assert_str_eq(outcome->out, "30\n2\n");
}
END_TEST

START_TEST(its_programs_are_right)
{
    static const char *const programs[] = {"small.cu", "operations.cu -- 1000 1",
                                           "pipeline.cu -DBRANCHES -- 1 1"};
    g_autoptr(Outcome) outcome = kit_run("check", "bench/programs/%s", programs[_i]);
    ck_assert_outcome(outcome, outcome_is_success(outcome));
}
END_TEST

KIT_SUITE(bench)
{
    tcase_add_test(tests, it_gives_medians_and_judges_them);
    tcase_add_loop_test(tests, wrong_work_gets_no_figure, 0, 3);
    tcase_add_test(tests, rows_are_skipped_with_a_reason_or_refused);
    tcase_add_test(tests, no_two_students_hand_in_the_same);
    tcase_add_loop_test(tests, its_programs_are_right, 0, 3);
}
