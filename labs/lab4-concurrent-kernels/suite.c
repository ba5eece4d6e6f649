// Lab 4's marking scheme. Every time in it comes from the model of the fixed device, and none is measured.
#include "rubric/scheme.h"
#include "rubric/timing.h"
#include "table.h"

#include <cuda_occupancy.h>

#define BLOCK_MS 1.0  // of a slow kernel
#define SLACK_MS 0.75 // room for the calls themselves, and less than a lost round

static int whole_milliseconds(void)
{
    Ops kernels = kernels_named("busy");
    return lround(modelled_end_ms(op_at(kernels, kernels.count - 1)) - modelled_start_ms(op_at(kernels, 0)));
}

static const Predictions PREDICTIONS = {
    .points = 2,
    .questions = {"how many blocks are there, and how many can the device hold?",
                  "the blocks all fit, but what else is limited?",
                  "how many blocks of 1,024 threads make a wave?", "what does one work queue hold, in order?",
                  "when is there first room for a block, and who gets it?"},
    .number = whole_milliseconds,
};

// What CUDA's own calculator says.
static cudaOccResult occupancy(const Card *card, Kernel kernel)
{
    cudaOccDeviceProp device = {.computeMajor = card->major,
                                .computeMinor = card->minor,
                                .maxThreadsPerBlock = 1024,
                                .maxThreadsPerMultiprocessor = card->gpu.threads_per_sm,
                                .regsPerBlock = SM_REGISTERS,
                                .regsPerMultiprocessor = SM_REGISTERS,
                                .warpSize = WARP,
                                .sharedMemPerBlock = 48 * KIB,
                                .sharedMemPerMultiprocessor = card->gpu.shared_per_sm,
                                .numSms = card->gpu.sms,
                                .reservedSharedMemPerBlock = card->gpu.shared_reserved};
    cudaOccFuncAttributes function = {.maxThreadsPerBlock = 1024, .numRegs = kernel.registers};
    cudaOccDeviceState state = {.carveoutConfig = SHAREDMEM_CARVEOUT_DEFAULT};
    cudaOccResult result = {0};
    cudaOccError error = cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &function, &state,
                                                                 kernel.threads, kernel.shared);
    if (error != CUDA_OCC_SUCCESS)
        rubric_internal_error("cuda_occupancy.h refuses the %s", card->name);
    return result;
}

typedef enum { BY_THREADS, BY_REGISTERS, BY_SHARED, BY_SEVERAL } Limit;
enum { FEW_REGISTERS = 16 };

// A case counts against a limit only if a wrong answer points to it. So ties count against none, and the
// opening test uses only kernels so light that a slip over registers or shared memory does not show.
static Limit limit_of(Kernel kernel, cudaOccResult result)
{
    if (kernel.registers <= FEW_REGISTERS && kernel.shared == 0)
        return BY_THREADS;
    if (result.limitingFactors == OCC_LIMIT_REGISTERS)
        return BY_REGISTERS;
    return result.limitingFactors == OCC_LIMIT_SHARED_MEMORY ? BY_SHARED : BY_SEVERAL;
}

static void expect_blocks(Limit limit, const char *advice)
{
    const int *blocks = result_in(&BLOCKS_THAT_FIT);
    for (size_t i = 0; i < COUNT(KERNELS); i++) {
        Kernel kernel = KERNELS[i];
        cudaOccResult truth = occupancy(&this_case()->card, kernel);
        ck_assert_msg(limit_of(kernel, truth) != limit || blocks[i] == truth.activeBlocksPerMultiprocessor,
                      "for threads = %d, registers = %d, shared = %d, blocks_that_fit gives %d and CUDA's "
                      "calculator %d; %s",
                      kernel.threads, kernel.registers, kernel.shared, blocks[i],
                      truth.activeBlocksPerMultiprocessor, advice);
    }
}

START_TEST(threads_limit_blocks)
{
    expect_blocks(BY_THREADS, "an SM holds only so many whole warps, and only so many blocks");
}
END_TEST

START_TEST(registers_limit_blocks)
{
    expect_blocks(BY_REGISTERS, "registers go to whole warps, in whole units, from one quarter of the SM's; "
                                "a block may use all four quarters");
}
END_TEST

START_TEST(shared_memory_limits_blocks)
{
    expect_blocks(BY_SHARED, "a block's shared memory takes in the reserved part, and comes in whole units");
}
END_TEST

START_TEST(kernels_are_counted)
{
    Gpu gpu = this_case()->card.gpu;
    const int *blocks = result_in(&BLOCKS_THAT_FIT), *kernels = result_in(&KERNELS_THAT_FIT);
    for (size_t i = 0; i < COUNT(KERNELS); i++) {
        cudaOccResult truth = occupancy(&this_case()->card, KERNELS[i]);
        if (blocks[i] != truth.activeBlocksPerMultiprocessor)
            continue; // the fault is in blocks_that_fit
        int by_blocks = truth.activeBlocksPerMultiprocessor * gpu.sms / KERNELS[i].blocks;
        int expected = by_blocks < gpu.resident_grids ? by_blocks : gpu.resident_grids;
        ck_assert_msg(kernels[i] == expected,
                      "for <<<%d, %d>>>, kernels_that_fit gives %d and should give %d; %s", KERNELS[i].blocks,
                      KERNELS[i].threads, kernels[i], expected,
                      expected < by_blocks ? "the GPU keeps track of only so many grids"
                                           : "a kernel's blocks may go to any SMs, and all must have room");
    }
}
END_TEST

START_TEST(spread_runs)
{
    Ops spreads = kernels_named("spread");
    ck_assert_msg(students_work().count > 0 || calls_to("the launch") == 0,
                  "the launch fails, so nothing runs; see the api-error below");
    expect_work_on_device();
    ck_assert_msg(ops_writing(spreads, D_OUT.name).count > 0,
                  "d_out must come from the given kernel, `spread`");
}
END_TEST

static int largest_block(int registers)
{
    int threads = 1024;
    while (occupancy(&CARDS[0].card, (Kernel){1, threads, registers, 0}).activeBlocksPerMultiprocessor == 0)
        threads -= WARP;
    return threads;
}

START_TEST(blocks_are_as_large_as_allowed)
{
    Ops spreads = kernels_named("spread");
    size_t threads = largest_block(this_case()->registers), n = this_case()->n, blocks = 0;
    size_t enough = (n + threads - 1) / threads;
    for (size_t i = 0; i < spreads.count; i++)
        blocks += modelled_blocks(spreads.ids[i]);
    ck_assert_msg(blocks <= enough, "you launch %zu blocks, and %zu of %zu threads would do", blocks, enough,
                  threads);
    RangeSet written = ops_footprint(spreads, D_OUT.name, true);
    ck_assert_msg(ranges_bytes(&written) == n * sizeof(float), "the blocks cover only %zu of the elements",
                  (size_t)ranges_bytes(&written) / sizeof(float));
}
END_TEST

// Dropping or shortening the work must not pass for overlapping it.
static void expect_full_work(const char *kernel, const Buffer *buffer, size_t passes)
{
    Ops kernels = kernels_named(kernel);
    size_t done = 0;
    ck_assert_msg(kernels.count > 0, "the given kernel, `%s`, never runs", kernel);
    for (size_t i = 0; i < kernels.count; i++) {
        RangeSet read = ops_footprint(only(kernels.ids[i]), buffer->name, false);
        done += ranges_bytes(&read) / sizeof(float);
        ck_assert_msg(modelled_ms(only(kernels.ids[i])) >= BLOCK_MS,
                      "%s is quicker than the given kernel of that name", op_text(kernels.ids[i]));
    }
    RangeSet reached = ops_footprint(kernels, buffer->name, false);
    size_t n = all_of(buffer).count, missed = n - ranges_bytes(&reached) / sizeof(float);
    ck_assert_msg(missed == 0, "`%s` never reads %zu of the %zu elements of %s", kernel, missed, n,
                  buffer->name);
    ck_assert_msg(done >= passes * n, "`%s` must go over all of %s %zu times", kernel, buffer->name, passes);
}

// What keeps a kernel in its work queue for a round or so, itself or through a wait before it. Or 0.
static OpId queue_blocker(OpId kernel, double first_start_ms)
{
    Ops waits = students_ops(OP_WAIT_EVENT);
    OpId blocker = modelled_held_by(kernel);
    for (size_t i = 0; i < waits.count && blocker == 0; i++)
        if (waits.ids[i] < kernel && op_stream(waits.ids[i]).id == op_stream(kernel).id)
            blocker = modelled_held_by(waits.ids[i]);
    return blocker != 0 && modelled_start_ms(blocker) > first_start_ms + SLACK_MS ? blocker : 0;
}

static void expect_free_queues(Ops kernels)
{
    for (size_t i = 0; i < kernels.count; i++) {
        OpId blocker = queue_blocker(kernels.ids[i], modelled_start_ms(kernels.ids[0]));
        if (blocker != 0)
            ck_abort_msg("%s could start, but is stuck in its work queue behind %s of another stream, which "
                         "has to wait",
                         op_text(kernels.ids[i]), op_text(blocker));
    }
}

START_TEST(device_does_every_step)
{
    expect_work_on_device();
    expect_full_work("slow_step", &D_DATA, this_case()->steps);
}
END_TEST

START_TEST(chains_take_as_long_as_one)
{
    Ops kernels = kernels_named("slow_step");
    double ms = modelled_ms(kernels), one_chain = this_case()->steps * BLOCK_MS;
    ck_assert_msg(ms >= one_chain, "the steps of one chain run at the same time");
    if (ms < one_chain + SLACK_MS)
        return;
    expect_free_queues(kernels);
    ck_abort_msg("the kernels take %.1f ms on the model, and one chain takes %.0f; at most %zu run at once",
                 ms, one_chain, modelled_most_at_once(kernels));
}
END_TEST

START_TEST(device_answers_request)
{
    expect_work_on_device();
    expect_full_work("slow_step", &D_REQUEST, 1);
}
END_TEST

START_TEST(request_waits_for_one_wave)
{
    OpId first = op_at(all_work(), 0);
    Ops bulk = only(first), kernels = kernels_named("slow_step");
    for (size_t i = 0; i < kernels.count; i++) {
        OpId kernel = kernels.ids[i];
        expect_overlap(bulk, only(kernel), "the request cannot overlap the bulk job");
        double wait_ms = modelled_start_ms(kernel) - modelled_start_ms(first);
        ck_assert_msg(wait_ms < BLOCK_MS + SLACK_MS,
                      "%s waits %.1f ms on the model; its stream has priority %d, and the bulk job's has 0; "
                      "only a number below 0 is more urgent",
                      op_text(kernel), wait_ms, op_stream(kernel).priority);
    }
}
END_TEST

// The part of d_in that a job adds up.
static Part job(int index)
{
    Job job = ((const Job *)noted(JOBS_NOTE, MAX_JOBS * sizeof job))[index];
    expect_sound(job.first >= 0 && job.n >= 0);
    return (Part){.buffer = &D_IN, .first = job.first, .count = job.n};
}

START_TEST(sums_are_right)
{
    int count = this_case()->jobs;
    size_t n;
    const float *in = noted_floats(H_IN.name, &n);
    float sums[MAX_JOBS];
    for (int j = 0; j < count; j++) {
        Part part = job(j);
        expect_sound(part.first + part.count <= n);
        sums[j] = sum_squares_reference(in + part.first, part.count);
    }
    expect_floats(D_SUMS.name, sums, count);
    expect_floats(D_TOTAL.name, &(float){add_up_reference(sums, count)}, 1);
}
END_TEST

// Neither the handout's serial version nor one launch over all the jobs is an attempt at the exercise.
START_TEST(jobs_are_spread_over_streams)
{
    expect_computed_on_device(D_TOTAL.name, H_IN.name);
    expect_full_work("sum_squares", &D_IN, 1);
    int count = this_case()->jobs;
    Ops kernels = kernels_named("sum_squares");
    bool has_second_stream = false;
    for (size_t i = 0; i < kernels.count; i++) {
        int jobs_read = 0;
        for (int j = 0; j < count; j++)
            jobs_read += reading(only(kernels.ids[i]), job(j)).count > 0;
        ck_assert_msg(jobs_read <= 1, "%s reads %d jobs' elements, and each job needs a sum of its own",
                      op_text(kernels.ids[i]), jobs_read);
        has_second_stream |= op_stream(kernels.ids[i]).id != op_stream(kernels.ids[0]).id;
    }
    ck_assert_msg(has_second_stream || count == 1,
                  "every `sum_squares` is in one stream, so they take turns");
}
END_TEST

START_TEST(jobs_can_overlap)
{
    int count = this_case()->jobs;
    Ops by_job[MAX_JOBS];
    for (int j = 0; j < count; j++) {
        by_job[j] = reading(kernels_named("sum_squares"), job(j));
        for (int i = 0; i < j; i++)
            expect_overlap(by_job[i], by_job[j], "job %d cannot overlap job %d", j, i);
    }
}
END_TEST

START_TEST(jobs_run_at_once)
{
    Ops kernels = kernels_named("sum_squares");
    size_t at_once = modelled_most_at_once(kernels);
    if (at_once == kernels.count)
        return;
    expect_free_queues(kernels);
    ck_abort_msg("at most %zu of the %zu launches of `sum_squares` run at once on the model", at_once,
                 kernels.count);
}
END_TEST

void lab_rubric(Rubric *rubric)
{
    rubric_predictions(rubric, &PREDICTIONS);

    rubric_begin(rubric, &FITS);
    rubric_test(rubric, 4, TEST_GATE, "threads and block slots set the limit", threads_limit_blocks);
    rubric_test(rubric, 6, TEST_PLAIN, "registers set the limit", registers_limit_blocks);
    rubric_test(rubric, 4, TEST_PLAIN, "shared memory sets the limit", shared_memory_limits_blocks);
    rubric_test(rubric, 4, TEST_PLAIN, "the number of kernels is right", kernels_are_counted);

    rubric_begin(rubric, &LAUNCH);
    rubric_test(rubric, 2, TEST_GATE, "`spread` runs", spread_runs);
    rubric_usual_tests(rubric, .output = 4, .order = 1, .no_waiting = 1);
    rubric_test(rubric, 4, TEST_PLAIN, "the blocks are as large as allowed", blocks_are_as_large_as_allowed);

    rubric_begin(rubric, &ISSUE_ORDER);
    rubric_test(rubric, 1, TEST_GATE, "the device does every step", device_does_every_step);
    rubric_usual_tests(rubric, .output = 2, .order = 2, .no_waiting = 1);
    rubric_test(rubric, 8, TEST_PLAIN, "all the chains take as long as one", chains_take_as_long_as_one);

    rubric_begin(rubric, &URGENT);
    rubric_test(rubric, 1, TEST_GATE, "the device does the work", device_answers_request);
    rubric_usual_tests(rubric, .output = 2, .order = 4, .no_waiting = 2);
    rubric_test(rubric, 7, TEST_PLAIN, "the request waits for one wave at most", request_waits_for_one_wave);

    rubric_begin(rubric, &SMALL_JOBS);
    rubric_test(rubric, 2, TEST_GATE, "the jobs run in several streams", jobs_are_spread_over_streams);
    rubric_test(rubric, 5, TEST_OUTPUT, "the output is right", sums_are_right);
    rubric_usual_tests(rubric, .order = 8, .no_waiting = 3);
    rubric_test(rubric, 6, TEST_PLAIN, "the jobs can overlap", jobs_can_overlap);
    rubric_test(rubric, 6, TEST_PLAIN, "the jobs all run at once", jobs_run_at_once);
}
