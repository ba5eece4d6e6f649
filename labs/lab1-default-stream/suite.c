// Lab 1's marking scheme. Work is recognised by the data that it touches, so any correct design passes.
#include "rubric/meanwhile.h"
#include "rubric/scheme.h"
#include "rubric/turns.h"
#include "table.h"

#include <string.h>

// What the caller queued before the call.
static Ops other_work(void)
{
    return ops_writing(all_work(), D_OTHER.name);
}

static bool is_in_default_stream(OpId op)
{
    return op_stream(op).type == STREAM_LEGACY;
}

static const Predictions PREDICTIONS = {
    .points = 2,
    .questions = {"which stream is cudaMemset in?", "does cudaMemset hold back the host, or B's stream?",
                  "which streams does the copy wait for?",
                  "what is done by the time that the host launches B?",
                  "which streams does the per-thread stream wait for?"},
};

static void expect_host_work_during(Ops ops)
{
    ck_assert_msg(times_noted(HOST_WORK) > 0, "do_host_work() is never called");
    expect_running_at(ops, HOST_WORK, "do_host_work() runs");
}

START_TEST(host_works_during_kernel)
{
    expect_host_work_during(students_kernels());
}
END_TEST

START_TEST(host_works_during_copies)
{
    expect_host_work_during(students_copies());
}
END_TEST

// Finds a step of each job that cannot overlap. It prefers two in different streams, since the chain between
// those shows the barrier.
static bool find_ordered_steps(OpId *of_left, OpId *of_right)
{
    Ops left = fed_by(students_work(), all_of(&LEFT.h_x)),
        right = fed_by(students_work(), all_of(&RIGHT.h_x));
    bool found = false;
    for (size_t i = 0; i < left.count; i++) {
        for (size_t j = 0; j < right.count; j++) {
            if (can_overlap(left.ids[i], right.ids[j]))
                continue;
            *of_left = left.ids[i];
            *of_right = right.ids[j];
            found = true;
            if (op_stream(*of_left).id != op_stream(*of_right).id)
                return true;
        }
    }
    return found;
}

// A line that runs for both jobs counts once.
static bool repeats_a_stray_call(Ops work, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (is_in_default_stream(work.ids[i]) && strcmp(op_text(work.ids[i]), op_text(work.ids[index])) == 0)
            return true;
    return false;
}

// Credit for a repair that is under way: _i is how many may be left. None is stray if the jobs can overlap.
START_TEST(few_stray_calls_are_left)
{
    Ops work = students_work();
    int strays = 0;
    for (size_t i = 0; i < work.count; i++)
        strays += is_in_default_stream(work.ids[i]) && !repeats_a_stray_call(work, i);
    OpId left, right;
    ck_assert_msg(strays <= _i || !find_ordered_steps(&left, &right),
                  "%d calls still put work in the default stream", strays);
}
END_TEST

START_TEST(jobs_overlap)
{
    OpId left, right;
    if (find_ordered_steps(&left, &right))
        expect_overlap(only(left), only(right), "a step of one job has to wait for the other job");
}
END_TEST

START_TEST(work_overlaps_library)
{
    Ops work = students_work();
    for (size_t i = 0; i < work.count; i++) {
        OpId op = work.ids[i];
        ck_assert_msg(!is_in_default_stream(op), "%s is in the default stream, behind the library's work",
                      op_text(op));
        ck_assert_msg(op_stream(op).type == STREAM_NON_BLOCKING,
                      "%s is in a blocking stream, which waits for the library's work in the default stream",
                      op_text(op));
        expect_overlap(other_work(), only(op), "%s has to wait for the library's work", op_text(op));
    }
}
END_TEST

START_TEST(host_does_not_wait_for_other_work)
{
    expect_running_at(other_work(), "return", "your function returns");
}
END_TEST

START_TEST(workers_use_per_thread_streams)
{
    Ops work = students_work();
    for (size_t i = 0; i < work.count; i++)
        ck_assert_msg(op_stream(work.ids[i]).type == STREAM_PER_THREAD, "%s is in %s", op_text(work.ids[i]),
                      is_in_default_stream(work.ids[i]) ? "the legacy default stream, which all threads share"
                                                        : "a stream that you created");
}
END_TEST

static size_t thread_count(Ops ops)
{
    size_t count = 0;
    for (size_t i = 0; i < ops.count; i++) {
        size_t first = 0;
        while (op_thread(ops.ids[first]) != op_thread(ops.ids[i]))
            first++;
        count += first == i;
    }
    return count;
}

// Which of two threads reaches a shared stream first is luck, so the graph has no edge for it. One of them
// waits all the same.
static void expect_no_shared_stream(Ops work)
{
    for (size_t i = 0; i < work.count; i++)
        ck_assert_msg(!is_in_default_stream(work.ids[i]), "%s is a barrier for the other workers too",
                      op_text(work.ids[i]));
    for (size_t i = 0; i < work.count; i++)
        for (size_t j = i + 1; j < work.count; j++)
            ck_assert_msg(op_thread(work.ids[i]) == op_thread(work.ids[j]) ||
                              op_stream(work.ids[i]).id != op_stream(work.ids[j]).id,
                          "two workers put their work in one stream, where it takes turns");
}

START_TEST(slices_overlap)
{
    size_t threads = thread_count(students_kernels());
    bool has_enough_for_all = this_case()->n >= WORKERS * WORKERS;
    ck_assert_msg(threads >= WORKERS || !has_enough_for_all, "only %zu of %d host threads launch a kernel",
                  threads, WORKERS);
    expect_no_shared_stream(students_work());
    OpId first, second;
    if (find_turns(students_work(), &first, &second))
        ck_abort_msg("the threads take turns: %s starts only after another thread has waited for %s. Is a "
                     "join too early, or a lock held too long?",
                     op_text(second), op_text(first));
}
END_TEST

void lab_rubric(Rubric *rubric)
{
    rubric_predictions(rubric, &PREDICTIONS);

    rubric_begin(rubric, &ROUND_TRIP);
    rubric_usual_tests(rubric, .gate = 2, .output = 7, .order = 3, .no_leaks = 3);

    rubric_begin(rubric, &MEANWHILE);
    rubric_usual_tests(rubric, .gate = 1, .output = 3, .order = 3);
    rubric_test(rubric, 4, TEST_PLAIN, "the host's work can overlap the kernel", host_works_during_kernel);
    rubric_test(rubric, 4, TEST_PLAIN, "the host's work can overlap the copies", host_works_during_copies);

    rubric_begin(rubric, &TWO_JOBS);
    rubric_usual_tests(rubric, .gate = 1, .output = 3, .order = 2, .no_waiting = 2);
    rubric_numbered_test(rubric, 2, "at most two stray calls are left", few_stray_calls_are_left, 2);
    rubric_numbered_test(rubric, 2, "at most one stray call is left", few_stray_calls_are_left, 1);
    rubric_test(rubric, 8, TEST_PLAIN, "the two jobs can overlap", jobs_overlap);

    rubric_begin(rubric, &LIBRARY);
    rubric_usual_tests(rubric, .gate = 1, .output = 4, .order = 7);
    rubric_test(rubric, 5, TEST_PLAIN, "your work can overlap the library's", work_overlaps_library);
    rubric_test(rubric, 3, TEST_PLAIN, "the host does not wait for the library",
                host_does_not_wait_for_other_work);

    rubric_begin(rubric, &IN_THREADS);
    rubric_usual_tests(rubric, .gate = 1, .output = 4, .order = 4);
    rubric_test(rubric, 3, TEST_PLAIN, "the work is in per-thread streams", workers_use_per_thread_streams);
    rubric_test(rubric, 4, TEST_PLAIN, "the slices can overlap", slices_overlap);
    rubric_test(rubric, 4, TEST_PLAIN, "no thread waits for the caller's work",
                host_does_not_wait_for_other_work);
}
