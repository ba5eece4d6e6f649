// Lab 2's marking scheme. Work is recognised by the data that it touches, so any correct design passes.
#include "rubric/flow.h"
#include "rubric/host_side.h"
#include "rubric/leaks.h"
#include "rubric/scheme.h"
#include "table.h"

static int chunks(void)
{
    return chunks_in(this_case());
}

static int wanted(void)
{
    return *(const int *)result_in(&WANTED);
}

// Those of `ops` whose data comes from one chunk of `input`.
static Ops of_chunk(Ops ops, const Buffer *input, int chunk)
{
    return fed_by(ops, chunk_of(input, chunk, this_case()->chunk));
}

static bool first_is_before_last(void)
{
    Ops work = all_work();
    expect_sound(work.count > 1);
    return is_ordered(work.ids[0], work.ids[work.count - 1]);
}

static const Predictions PREDICTIONS = {
    .points = 2,
    .questions = {"what does CUDA promise about two streams?",
                  "which stream is cudaMemcpy in, and what kind are s1 and s2?",
                  "what does the second callback wait for?", "which work does the host wait for?",
                  "what does a callback hold back?"},
    .is_ordered = first_is_before_last,
};

// Host code may carry the data. Without the table it cannot recode it.
static void expect_recoded_on_device(void)
{
    ck_assert_msg(host_intake(TABLE.name).raw_bytes == 0,
                  "host code reads the table; recoding is the device's job");
    expect_computed_and_carried(OUT.name, IN.name);
    expect_computed_and_carried(OUT.name, TABLE.name);
}

START_TEST(device_recodes)
{
    expect_recoded_on_device();
}
END_TEST

START_TEST(copies_use_pinned_memory)
{
    Ops pageable = pageable_copies(students_work());
    if (pageable.count > 0)
        ck_abort_msg("%s uses pageable memory, so it may hold up the host", op_text(pageable.ids[0]));
}
END_TEST

START_TEST(host_works_meanwhile)
{
    Ops d_data_readers = ops_reading(students_work(), D_DATA.name), d_data_writers = writers_of(&D_DATA);
    ck_assert_msg(d_data_writers.count > 0, "nothing is uploaded to d_data");
    for (size_t i = 0; i < d_data_writers.count; i++)
        expect_call_beside(HOST_WORK, d_data_writers.ids[i]);
    for (size_t i = 0; i < d_data_readers.count; i++)
        expect_call_beside(HOST_WORK, d_data_readers.ids[i]);
}
END_TEST

START_TEST(memory_is_released)
{
    expect_no_leaks();
    ck_assert_msg(calls_to("cudaHostUnregister") >= calls_to("cudaHostRegister"),
                  "memory is registered and never unregistered");
}
END_TEST

static NotedCalls reports(void)
{
    return noted_calls(CHUNK_DONE, sizeof(ChunkReport));
}

static ChunkReport report_of(NotedCall call)
{
    return *(const ChunkReport *)call.data;
}

// The callback that reports a chunk, which must be reported exactly once.
static NotedCall find_report(int chunk)
{
    NotedCalls calls = reports();
    NotedCall found = {0};
    int times = 0;
    for (size_t i = 0; i < calls.count; i++)
        if (report_of(calls.items[i]).index == chunk && times++ == 0)
            found = calls.items[i];
    ck_assert_msg(times > 0, "chunk %d is never reported", chunk);
    ck_assert_msg(times == 1, "chunk %d is reported %d times", chunk, times);
    return found;
}

START_TEST(callbacks_report_devices_counts)
{
    expect_reduced_on_device(H_CODES.name, "the count");
    NotedCalls calls = reports();
    ck_assert_msg(calls.count > 0, "chunk_done is never called");
    for (size_t i = 0; i < calls.count; i++)
        ck_assert_msg(calls.items[i].callback != 0, "chunk_done must be called from a callback");
}
END_TEST

START_TEST(reports_are_right)
{
    const Case job = *this_case();
    const int *codes = input_in(&H_CODES);
    for (int c = 0; c < chunks(); c++) {
        int first = c * job.chunk, length = job.n - first < job.chunk ? job.n - first : job.chunk;
        int expected = count_matches_reference(codes + first, length, wanted());
        int count = report_of(find_report(c)).count;
        ck_assert_msg(count == expected, "chunk %d is reported with a count of %d, and has %d matches", c,
                      count, expected);
    }
    ck_assert_msg(reports().count == (size_t)chunks(), "there are %zu reports for %d chunks", reports().count,
                  chunks());
}
END_TEST

// The kernels that read a chunk of d_data.
static Ops counting_of(int chunk)
{
    return reading(students_kernels(), chunk_of(&D_DATA, chunk, this_case()->chunk));
}

START_TEST(reports_are_prompt)
{
    for (int c = 0; c + 1 < chunks(); c++) {
        OpId callback = find_report(c).callback;
        for (int later = c + 2; later < chunks(); later++) {
            Ops kernels = counting_of(later);
            ck_assert_msg(kernels.count == 0 || !is_ordered(kernels.ids[0], callback),
                          "the report of chunk %d waits for the kernel of chunk %d", c, later);
        }
        expect_overlap(only(callback), counting_of(c + 1),
                       "the report of chunk %d cannot overlap the kernel of chunk %d", c, c + 1);
    }
}
END_TEST

START_TEST(device_recodes_and_counts)
{
    expect_work_on_device();
    expect_reduced_on_device(H_IN.name, "the count");
}
END_TEST

START_TEST(count_is_right)
{
    int count = *(const int *)result_in(&MATCHES),
        expected = count_matches_reference(reference_for(&H_OUT), this_case()->n, wanted());
    ck_assert_msg(count == expected, "the function returns %d, and there are %d matches%s", count, expected,
                  ops_of_kind(students_work(), OP_MEMSET).count == 0 ? "; is each counter cleared first?"
                                                                     : "");
}
END_TEST

// The three stages of a pipeline, and the buffer that its data comes from.
typedef struct {
    const Buffer *input;
    Ops uploads, recodings, downloads;
} Stages;

// A short last chunk that is never uploaded costs the output points, and no more.
static int chunks_to_overlap(Stages stages)
{
    bool is_lost = this_case()->n % this_case()->chunk != 0 &&
                   of_chunk(stages.uploads, stages.input, chunks() - 1).count == 0;
    return chunks() - is_lost;
}

// A shared counter or callback passes a chunk's data on to later work. A failure shows the last operation in
// its first list, so this puts the chunk's own there.
static Ops latest_first(Ops ops)
{
    OpId *ids = test_memory(ops.count * sizeof *ids);
    for (size_t i = 0; i < ops.count; i++)
        ids[i] = ops.ids[ops.count - 1 - i];
    return (Ops){ids, ops.count};
}

// One stage of each chunk must be free to overlap another stage of the next.
static void expect_stages_overlap(Stages stages, Ops stage, const char *name, Ops next_stage,
                                  const char *next_name)
{
    for (int c = 0, count = chunks_to_overlap(stages); c + 1 < count; c++)
        expect_overlap(latest_first(of_chunk(stage, stages.input, c)),
                       of_chunk(next_stage, stages.input, c + 1),
                       "%s of chunk %d cannot overlap %s of chunk %d", next_name, c + 1, name, c);
}

static void expect_copies_beside_kernels(Stages stages)
{
    expect_stages_overlap(stages, stages.recodings, "the recoding", stages.uploads, "the upload");
    expect_stages_overlap(stages, stages.downloads, "the download", stages.recodings, "the recoding");
}

static void expect_uploads_beside_downloads(Stages stages)
{
    expect_stages_overlap(stages, stages.downloads, "the download", stages.uploads, "the upload");
}

// The first kernel that each chunk's data reaches.
static Ops first_kernels(void)
{
    OpId *ids = test_memory(chunks() * sizeof *ids);
    size_t count = 0;
    for (int c = 0; c < chunks(); c++) {
        Ops kernels = of_chunk(students_kernels(), &H_IN, c);
        if (kernels.count > 0)
            ids[count++] = kernels.ids[0];
    }
    return (Ops){ids, count};
}

static Stages direct_stages(void)
{
    return (Stages){&H_IN, ops_reading(students_copies(), H_IN.name), first_kernels(),
                    ops_writing(students_copies(), H_OUT.name)};
}

// Without an upload of its own, a chunk has nothing that could overlap.
static void expect_upload_for_each_chunk(Stages stages)
{
    Ops previous = {0};
    for (int c = 0, count = chunks_to_overlap(stages); c < count && count > 1; c++) {
        Ops uploads = of_chunk(stages.uploads, stages.input, c);
        ck_assert_msg(uploads.count > 0, "no copy uploads chunk %d of %s", c, stages.input->name);
        if (uploads.count == 1 && previous.count == 1 && uploads.ids[0] == previous.ids[0])
            ck_abort_msg("%s uploads chunks %d and %d together; each needs a copy of its own",
                         op_text(uploads.ids[0]), c - 1, c);
        previous = uploads;
    }
}

START_TEST(copies_overlap_kernels)
{
    expect_upload_for_each_chunk(direct_stages());
    expect_copies_beside_kernels(direct_stages());
}
END_TEST

START_TEST(uploads_overlap_downloads)
{
    expect_upload_for_each_chunk(direct_stages());
    expect_uploads_beside_downloads(direct_stages());
}
END_TEST

typedef Ops (*BufferFilter)(Ops ops, const char *buffer);

static bool uses_device_stage(OpId op, BufferFilter select)
{
    for (int s = 0; s < this_case()->streams; s++)
        if (select(only(op), D_STAGE[s].name).count > 0)
            return true;
    return false;
}

// The copies that `select` picks for any of the device's staging buffers. They stay in the order of issue, so
// that a failure shows a chunk's own copy.
static Ops staging_copies(BufferFilter select)
{
    return FILTERED(students_copies(), op, uses_device_stage(op, select));
}

START_TEST(device_recodes_in_given_buffers)
{
    static const char *const pinning_calls[] = {"cudaMallocHost", "cudaHostAlloc", "cudaHostRegister"};
    expect_recoded_on_device();
    for (size_t i = 0; i < COUNT(pinning_calls); i++)
        ck_assert_msg(calls_to(pinning_calls[i]) == 0, "no more memory may be pinned; use h_stage");
    Ops pageable = pageable_copies(students_work());
    if (pageable.count > 0)
        ck_abort_msg("%s uses pageable memory; go through h_stage", op_text(pageable.ids[0]));
    const char *given[2 * MOST_STREAMS + 2] = {OUT.name};
    for (int s = 0; s < this_case()->streams; s++) {
        given[1 + 2 * s] = H_STAGE[s].name;
        given[2 + 2 * s] = D_STAGE[s].name;
    }
    expect_only_buffers(students_work(), given);
}
END_TEST

START_TEST(staged_chunks_overlap)
{
    Stages stages = {&IN, staging_copies(ops_writing), students_kernels(), staging_copies(ops_reading)};
    expect_copies_beside_kernels(stages);
    expect_uploads_beside_downloads(stages);
}
END_TEST

void lab_rubric(Rubric *rubric)
{
    rubric_predictions(rubric, &PREDICTIONS);

    rubric_begin(rubric, &PINNING);
    rubric_test(rubric, 1, TEST_GATE, "the device does the work", device_recodes);
    rubric_test(rubric, 3, TEST_GATE, "the copies use pinned memory", copies_use_pinned_memory);
    rubric_usual_tests(rubric, .output = 2, .order = 3);
    rubric_test(rubric, 4, TEST_PLAIN, "the host works meanwhile", host_works_meanwhile);
    rubric_test(rubric, 2, TEST_PLAIN, "the memory is released", memory_is_released);

    rubric_begin(rubric, &REPORTS);
    rubric_test(rubric, 2, TEST_GATE, "the device counts, and callbacks report",
                callbacks_report_devices_counts);
    rubric_test(rubric, 5, TEST_OUTPUT, "the reports are right", reports_are_right);
    rubric_usual_tests(rubric, .order = 6, .no_waiting = 4);
    rubric_test(rubric, 3, TEST_PLAIN, "chunks are reported promptly, side by side", reports_are_prompt);

    rubric_begin(rubric, &PIPELINE);
    rubric_test(rubric, 2, TEST_GATE, "the device does the work", device_recodes_and_counts);
    rubric_usual_tests(rubric, .output = 3);
    rubric_test(rubric, 4, TEST_OUTPUT, "the count is right", count_is_right);
    rubric_usual_tests(rubric, .order = 6);
    rubric_test(rubric, 6, TEST_PLAIN, "copies can overlap kernels", copies_overlap_kernels);
    rubric_test(rubric, 4, TEST_PLAIN, "uploads can overlap downloads", uploads_overlap_downloads);

    rubric_begin(rubric, &STAGING);
    rubric_test(rubric, 2, TEST_GATE, "the device does the work, through the given buffers",
                device_recodes_in_given_buffers);
    rubric_usual_tests(rubric, .output = 6, .order = 8);
    rubric_test(rubric, 7, TEST_PLAIN, "neighbouring chunks can overlap", staged_chunks_overlap);
    rubric_usual_tests(rubric, .no_waiting = 7);
}
