// Long runs stay within their time and memory, and one that passes a limit is refused in plain words.
#include "tests/kit.h"

#include <sys/resource.h>

#define LARGE "autograder/tests/large/"

// A shape that had become quadratic would take minutes.
enum { MAX_CPU_SECONDS = 60, MAX_RESIDENT_KB = 1000 * 1000 * 1000 / 1024 };

static const struct {
    const char *arguments;
    const char *finding;
    const char *count; // or NULL
} SHAPES[] = {
    {"barriers 1000000", "note[lost-overlap]", "seen 1999 times"},
    {"serial 100000", "note[lost-overlap]", "seen 99999 times"},
    {"race 50000", "error[race]", "seen 6295952 times"},
    {"ring 100000", "streamlab: no errors;"},
    {"pinned 100000", "note[lost-overlap]", "seen 33332 times"},
    {"threads 5000", "streamlab: no errors;"},
    {"callbacks 50000", "streamlab: no errors;"},
};

START_TEST(many_operations_get_an_exact_verdict_within_bounds)
{
    g_autoptr(Outcome) outcome = kit_run("check", LARGE "operations.cu -- %s", SHAPES[_i].arguments);
    ck_assert_says(outcome, SHAPES[_i].finding);
    if (SHAPES[_i].count != NULL)
        ck_assert_says(outcome, SHAPES[_i].count);
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    ck_assert_int_lt(usage.ru_utime.tv_sec, MAX_CPU_SECONDS);
    ck_assert_int_lt(usage.ru_maxrss, MAX_RESIDENT_KB);
}
END_TEST

// A long trace is written in batches.
START_TEST(a_crash_or_a_fork_loses_and_repeats_nothing)
{
    g_autoptr(Outcome) outcome = kit_run("check", LARGE "late-race.cu -- %s", _i == 0 ? "abort" : "fork");
    ck_assert_says(outcome, "late-race.cu:21: error[race]");
    ck_assert_says(outcome, "it aborted");
    ck_assert_outcome(outcome, !outcome_says(outcome, "seen"));
}
END_TEST

START_TEST(a_repeated_wait_that_takes_a_time_covers_all_earlier_work)
{
    g_autoptr(Outcome) outcome = kit_run("check", LARGE "timed-helper.cu");
    ck_assert_says(outcome, "streamlab: no errors;");
}
END_TEST

START_TEST(a_repeated_barrier_is_needed_only_in_the_round_that_uses_the_data)
{
    g_autoptr(Outcome) outcome = kit_run("check", LARGE "late-need.cu");
    ck_assert_says(outcome, "late-need.cu:15: note[lost-overlap]");
    ck_assert_says(outcome, "seen 3 times");
}
END_TEST

KIT_SUITE(large_scale)
{
    tcase_add_loop_test(tests, many_operations_get_an_exact_verdict_within_bounds, 0, G_N_ELEMENTS(SHAPES));
    tcase_add_loop_test(tests, a_crash_or_a_fork_loses_and_repeats_nothing, 0, 2);
    tcase_add_test(tests, a_repeated_barrier_is_needed_only_in_the_round_that_uses_the_data);
    tcase_add_test(tests, a_repeated_wait_that_takes_a_time_covers_all_earlier_work);
}

static const struct {
    int cap_mib;
    int status; // 1 if the race before the limit is found
    const char *arguments;
    const char *refusal;
} LIMITS[] = {
    {2048, 1, LARGE "limits.cu -- calls", "the program makes more than 5000000 CUDA and thread calls"},
    {2048, 1, LARGE "limits.cu -- streams", "the program has more than 20000 streams at once"},
    {3072, 1, LARGE "limits.cu -- edges", "wait for each other more than 50000000 times"},
    {2048, 1, LARGE "limits.cu -- memory", "there is no room for 4294967296 more bytes"},
    {2048, 2, "$FOLDER/huge.cu", "is larger than 4 MiB"},
    {600, 2, LARGE "limits.cu -- calls", "memory ran out"},
};

START_TEST(past_a_limit_the_refusal_is_clear_under_a_memory_cap)
{
    g_autoptr(Outcome) outcome =
        kit_shell("FOLDER='%s'; truncate -s 10G \"$FOLDER/huge.cu\"; mkdir \"$FOLDER/tmp\"; ulimit -v %d; "
                  "TMPDIR=\"$FOLDER/tmp\" " STREAMLAB " check --device sim --json /dev/stdout %s; status=$?; "
                  "rmdir \"$FOLDER/tmp\" || exit 9; exit $status",
                  kit_folder(), LIMITS[_i].cap_mib * 1024, LIMITS[_i].arguments);
    ck_assert_says(outcome, LIMITS[_i].refusal);
    ck_assert_says(outcome, "\"format\": 1");
    ck_assert_outcome(outcome, outcome->status == LIMITS[_i].status);
}
END_TEST

KIT_SUITE(large_limits)
{
    tcase_add_loop_test(tests, past_a_limit_the_refusal_is_clear_under_a_memory_cap, 0, G_N_ELEMENTS(LIMITS));
}
