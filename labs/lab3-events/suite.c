// Lab 3's marking scheme. Work is recognised by the data that it touches, so any correct design passes.
#include "rubric/scheme.h"
#include "table.h"

static const Predictions PREDICTIONS = {
    .points = 2,
    .questions = {"what work does the record cover?", "which record is the wait bound to?",
                  "what is in the event when the wait is called?", "which record is the wait bound to?",
                  "what must be done before the second record is?"},
};

START_TEST(time_covers_just_the_kernels)
{
    OpId start, stop;
    if (!find_timing(*(const float *)result_in(&MILLISECONDS), &start, &stop)) {
        expect_no_failed_call();
        size_t readings = calls_to("cudaEventElapsedTime");
        ck_assert_msg(readings != 1, "return the time that cudaEventElapsedTime gives, as it is, and ask for "
                                     "it only once both events are done");
        ck_assert_msg(readings == 0,
                      "return one reading of cudaEventElapsedTime that covers both kernels, as it is");
        ck_abort_msg("what the function returns is not a time that it has read from two events");
    }
    ck_assert_msg(!is_ordered(stop, start),
                  "the two events are swapped; cudaEventElapsedTime takes the earlier one first");
    Ops kernels = students_kernels(), copies = students_copies();
    for (size_t i = 0; i < kernels.count; i++) {
        ck_assert_msg(is_ordered(start, kernels.ids[i]), "the start event does not come before %s",
                      op_text(kernels.ids[i]));
        ck_assert_msg(is_ordered(kernels.ids[i], stop), "the stop event does not come after %s",
                      op_text(kernels.ids[i]));
    }
    for (size_t i = 0; i < copies.count; i++)
        ck_assert_msg(is_ordered(copies.ids[i], start) || is_ordered(stop, copies.ids[i]),
                      "the time takes in %s", op_text(copies.ids[i]));
}
END_TEST

START_TEST(other_streams_run_freely)
{
    Ops earlier = ops_writing(all_work(), D_EARLIER.name);
    expect_overlap(earlier, writers_of(&H_OUT),
                   "your work cannot overlap what the caller has queued in another stream");
    expect_overlap(earlier, ops_writing(all_work(), D_LATER.name),
                   "the caller's work before and after your function cannot overlap");
}
END_TEST

START_TEST(device_produces_and_consumes)
{
    expect_computed_on_device(D_OUT.name, H_IN.name);
    expect_every_step();
}
END_TEST

START_TEST(side_job_overlaps_consumer)
{
    expect_overlap(writers_of(&D_SIDE), writers_of(&D_OUT),
                   "computing d_side cannot overlap computing d_out");
}
END_TEST

START_TEST(branches_overlap)
{
    expect_steps_overlap(students_work());
}
END_TEST

static size_t chunk_count(void)
{
    return (this_case()->n + this_case()->chunk - 1) / this_case()->chunk;
}

static Ops of_chunk(Ops ops, size_t chunk)
{
    return fed_by(ops, chunk_of(&H_IN, chunk, this_case()->chunk));
}

static Ops upload_of(size_t chunk)
{
    return of_chunk(ops_reading(students_copies(), H_IN.name), chunk);
}

static Ops kernel_of(size_t chunk)
{
    return of_chunk(students_kernels(), chunk);
}

static Ops download_of(size_t chunk)
{
    return of_chunk(ops_writing(students_copies(), H_OUT.name), chunk);
}

START_TEST(device_computes_in_given_buffers)
{
    expect_work_on_device();
    expect_only_buffers(students_work(), (const char *[]){D_INS[0].name, D_INS[1].name, D_OUTS[0].name,
                                                          D_OUTS[1].name, H_OUT.name, NULL});
    // A wrong last chunk is left to the other tests.
    for (size_t c = 0; c + 1 < chunk_count(); c++) {
        Part chunk = chunk_of(&H_OUT, c, this_case()->chunk);
        if (writing(students_work(), chunk).count > 0)
            continue;
        expect_no_failed_call();
        ck_abort_msg("nothing writes chunk %zu of h_out, which starts at h_out[%zu]", c, chunk.first);
    }
}
END_TEST

// A copy that CUDA refuses is missing from the work, and the refusal is the thing to report.
static void expect_no_refused_copy(void)
{
    for (size_t c = 0; c < chunk_count(); c++)
        if (upload_of(c).count == 0 || download_of(c).count == 0)
            expect_no_failed_call();
}

START_TEST(copies_overlap_kernels)
{
    expect_no_refused_copy();
    for (size_t c = 0; c + 1 < chunk_count(); c++) {
        expect_overlap(kernel_of(c), upload_of(c + 1),
                       "the upload of chunk %zu cannot overlap the kernel of chunk %zu", c + 1, c);
        expect_overlap(download_of(c), kernel_of(c + 1),
                       "the kernel of chunk %zu cannot overlap the download of chunk %zu", c + 1, c);
    }
}
END_TEST

START_TEST(uploads_overlap_downloads)
{
    expect_no_refused_copy();
    for (size_t c = 0; c + 2 < chunk_count(); c++)
        expect_overlap(download_of(c), upload_of(c + 2),
                       "the upload of chunk %zu cannot overlap the download of chunk %zu", c + 2, c);
}
END_TEST

START_TEST(host_polls_and_works)
{
    Ops results = writers_of(&H_OUT);
    expect_no_blocking();
    if (results.count == 0)
        expect_no_failed_call();
    ck_assert_msg(results.count > 0, "nothing writes h_out");
    expect_polling(results.ids[results.count - 1], HOST_WORK);
}
END_TEST

void lab_rubric(Rubric *rubric)
{
    rubric_predictions(rubric, &PREDICTIONS);

    rubric_begin(rubric, &TIMING);
    rubric_usual_tests(rubric, .gate = 1);
    rubric_test(rubric, 5, TEST_GATE, "the time covers just the kernels", time_covers_just_the_kernels);
    rubric_usual_tests(rubric, .output = 2, .order = 2);
    rubric_test(rubric, 5, TEST_PLAIN, "other streams run freely", other_streams_run_freely);

    rubric_begin(rubric, &REPAIR);
    rubric_test(rubric, 2, TEST_GATE, "the device does the work", device_produces_and_consumes);
    rubric_usual_tests(rubric, .output = 4, .order = 7, .no_waiting = 3);
    rubric_test(rubric, 4, TEST_PLAIN, "the side job can overlap the consumer", side_job_overlaps_consumer);

    rubric_begin(rubric, &FORK);
    rubric_usual_tests(rubric, .gate = 2, .output = 5, .order = 7, .no_waiting = 3);
    rubric_test(rubric, 8, TEST_PLAIN, "the branches can overlap", branches_overlap);

    rubric_begin(rubric, &PIPELINE);
    rubric_test(rubric, 2, TEST_GATE, "the device does the work, in the given buffers",
                device_computes_in_given_buffers);
    rubric_usual_tests(rubric, .output = 5, .order = 8);
    rubric_test(rubric, 6, TEST_PLAIN, "copies can overlap kernels", copies_overlap_kernels);
    rubric_test(rubric, 4, TEST_PLAIN, "uploads can overlap downloads", uploads_overlap_downloads);
    rubric_test(rubric, 5, TEST_PLAIN, "the host polls, and works meanwhile", host_polls_and_works);
}
