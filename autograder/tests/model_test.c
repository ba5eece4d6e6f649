// Holds the device model to times that were measured on Hopper cards, with traces made by hand.
#include "judge/analysis/model.h"
#include "tests/suites.h"

#include <string.h>

enum { HOST = 1, URGENT = -5, WAVE = 2 * 132, MIB = 1 << 20 };

// The cards' times hold costs that the model leaves out, and some were noted in whole milliseconds.
static void expect_near(double modelled_ms, double measured_ms)
{
    ck_assert_double_eq_tol(modelled_ms, measured_ms, 0.05 * measured_ms);
}

typedef struct {
    uint64_t blocks;
    uint32_t per_multiprocessor;
} Shape;

static const Shape ONE_WARP = {1, 32}, HALF_THE_DEVICE = {132, 2};

static GByteArray *bytes;
static uint32_t counts[RECORD_KIND_COUNT];
static int priorities[256]; // by StreamId
static Interval *times;

// Returns the record's number among those of its kind.
static uint32_t add(Record record, const void *payload)
{
    record.thread = record.thread == 0 && record.kind != RECORD_THREAD ? HOST : record.thread;
    g_byte_array_append(bytes, (const guint8 *)&record, sizeof record);
    g_byte_array_append(bytes, payload, record.payload_bytes);
    return ++counts[record.kind];
}

static void begin(void)
{
    bytes = g_byte_array_new();
    memset(counts, 0, sizeof counts);
    add((Record){RECORD_THREAD}, NULL);
    add((Record){RECORD_SCENARIO}, NULL);
}

static void end(void)
{
    g_clear_pointer(&times, g_free);
}

// Models the last scenario.
static void run(void)
{
    add((Record){RECORD_SCENARIO_END}, NULL);
    g_autoptr(GBytes) whole = g_byte_array_free_to_bytes(bytes);
    g_autofree char *error = NULL;
    g_autoptr(Trace) trace = trace_parse(whole, &error);
    ck_assert_msg(trace != NULL, "%s", error);
    g_autoptr(Replay) replay = replay_new(trace);
    times = model_times(replay, &g_array_index(replay->scenarios, Scenario, replay->scenarios->len - 1));
}

static double end_ms(OpId op)
{
    return (double)times[op].end_ns / 1e6;
}

static double total_ms(void)
{
    run();
    double last = 0;
    for (OpId op = 1; op <= counts[RECORD_OP]; op++)
        last = MAX(last, end_ms(op));
    return last;
}

static StreamId stream_on(uint32_t device, int priority)
{
    priorities[counts[RECORD_STREAM] + 1] = priority;
    return add((Record){RECORD_STREAM, .stream = {0, STREAM_NON_BLOCKING, device, priority}}, NULL);
}

// Returns the first. The others follow it.
static StreamId streams(int count)
{
    for (int i = 0; i < count; i++)
        stream_on(0, 0);
    return counts[RECORD_STREAM] + 1 - count;
}

static OpId submit(OpKind kind, StreamId stream, EventId event)
{
    return add((Record){RECORD_OP, .op = {kind, stream, event}}, NULL);
}

static OpId launch(StreamId stream, Shape shape, uint64_t block_ms)
{
    OpId op = submit(OP_KERNEL, stream, 0);
    add((Record){RECORD_COST, .cost = {op, shape.per_multiprocessor, shape.blocks, block_ms * 1000000,
                                       priorities[stream]}},
        NULL);
    return op;
}

static void launch_in_each(StreamId first, int count, Shape shape, uint64_t block_ms)
{
    for (int i = 0; i < count; i++)
        launch(first + i, shape, block_ms);
}

static void synchronize(StreamId stream)
{
    add((Record){RECORD_WAIT, .wait = {WAIT_FOR_STREAM, stream, WAIT_PROMISED}}, NULL);
}

static Range buffer(MemoryKind kind, uint64_t size)
{
    uint64_t start = (uint64_t)(counts[RECORD_BUFFER] + 1) << 32;
    add((Record){RECORD_BUFFER, .buffer = {0, {start, start + size}, kind}}, NULL);
    return (Range){start, start + size};
}

static OpId copy(StreamId stream, MemoryKind to_kind, MemoryKind from_kind, uint64_t size)
{
    Range to = buffer(to_kind, size), from = buffer(from_kind, size);
    OpId op = submit(OP_COPY, stream, 0);
    add((Record){RECORD_ACCESS, .payload_bytes = sizeof from, .access = {op, ACCESS_READ}}, &from);
    add((Record){RECORD_ACCESS, .payload_bytes = sizeof to, .access = {op, ACCESS_WRITE}}, &to);
    return op;
}

typedef struct {
    int count;
    double measured_ms;
} Row;

static const Row RESIDENT[] = {{128, 10.6}, {132, 20.0}};

START_TEST(at_most_128_kernels_are_resident)
{
    launch_in_each(streams(RESIDENT[_i].count), RESIDENT[_i].count, ONE_WARP, 10);
    expect_near(total_ms(), RESIDENT[_i].measured_ms);
}
END_TEST

static const Row STREAM_BY_STREAM[] = {{8, 10}, {16, 15}, {32, 25}, {64, 45}};

START_TEST(issuing_stream_by_stream_blocks_the_queues)
{
    int count = STREAM_BY_STREAM[_i].count;
    for (StreamId first = streams(count), stream = first; stream < first + count; stream++) {
        launch(stream, ONE_WARP, 5);
        launch(stream, ONE_WARP, 5);
    }
    expect_near(total_ms(), STREAM_BY_STREAM[_i].measured_ms);
}
END_TEST

START_TEST(issuing_kernel_by_kernel_does_not)
{
    int count = STREAM_BY_STREAM[_i].count;
    StreamId first = streams(count);
    launch_in_each(first, count, ONE_WARP, 5);
    launch_in_each(first, count, ONE_WARP, 5);
    expect_near(total_ms(), 10.0);
}
END_TEST

static const Row LARGE[] = {{2, 10.1}, {3, 20.1}};

START_TEST(two_blocks_of_1024_threads_fill_a_multiprocessor)
{
    launch_in_each(streams(LARGE[_i].count), LARGE[_i].count, HALF_THE_DEVICE, 10);
    expect_near(total_ms(), LARGE[_i].measured_ms);
}
END_TEST

START_TEST(an_urgent_kernel_waits_for_one_wave_and_an_equal_one_for_all)
{
    launch(streams(1), (Shape){20 * WAVE, 2}, 1);
    OpId late = launch(stream_on(0, _i == 0 ? 0 : URGENT), ONE_WARP, 1);
    run();
    expect_near(end_ms(late), _i == 0 ? 21.0 : 2.0);
}
END_TEST

START_TEST(a_pinned_copy_of_256_mib_takes_its_measured_time)
{
    copy(streams(1), _i == 0 ? MEMORY_DEVICE : MEMORY_PINNED, _i == 0 ? MEMORY_PINNED : MEMORY_DEVICE,
         256 * MIB);
    expect_near(total_ms(), 4.9);
}
END_TEST

// What follows was not measured: it is how model.h says that the model works.

START_TEST(copies_take_turns_only_in_one_direction)
{
    OpId first = copy(streams(1), MEMORY_DEVICE, MEMORY_PINNED, 64 * MIB);
    OpId second = copy(streams(1), MEMORY_DEVICE, MEMORY_PINNED, 64 * MIB);
    OpId back = copy(streams(1), MEMORY_PINNED, MEMORY_DEVICE, 64 * MIB);
    run();
    ck_assert_uint_eq(times[second].start_ns, times[first].end_ns);
    ck_assert_uint_lt(times[back].start_ns, times[first].end_ns);
}
END_TEST

// On an H100: 8.07 ms with timing events, and 2.15 ms without.
START_TEST(only_a_record_that_takes_the_time_blocks_its_queue)
{
    bool is_timed = _i == 1;
    StreamId origin = streams(1), first = streams(32);
    OpId first_record = 0, ninth = 0;
    for (int i = 0; i < 32; i++) {
        OpId kernel = launch(first + i, ONE_WARP, 2);
        EventId event = add((Record){RECORD_EVENT, .event.is_timed = is_timed}, NULL);
        OpId record = submit(OP_RECORD_EVENT, first + i, event);
        if (!is_timed)
            submit(OP_WAIT_EVENT, origin, event);
        first_record = i == 0 ? record : first_record;
        ninth = i == 8 ? kernel : ninth;
    }
    ck_assert_double_eq_tol(total_ms(), is_timed ? 8.07 : 2.15, 0.2);
    ck_assert_uint_eq(times[ninth].held_by, is_timed ? first_record : 0);
}
END_TEST

// On an H100: 5.01 ms.
START_TEST(an_urgent_stream_shares_the_queues)
{
    StreamId first = streams(8), urgent = stream_on(0, URGENT);
    launch_in_each(first, 8, ONE_WARP, 5);
    launch_in_each(first, 8, ONE_WARP, 5);
    OpId kernel = launch(urgent, ONE_WARP, 0);
    run();
    expect_near(end_ms(kernel), 5.01);
}
END_TEST

// On an H100: 4.02 ms.
START_TEST(a_stream_with_no_work_takes_no_turn_at_the_queues)
{
    StreamId first = streams(9);
    launch(first, ONE_WARP, 3);
    launch(first, ONE_WARP, 1);
    launch(first + 8, ONE_WARP, 4);
    expect_near(total_ms(), 4.02);
}
END_TEST

START_TEST(the_default_stream_takes_no_turn_at_the_queues)
{
    StreamId first = streams(7);
    launch_in_each(first, 7, ONE_WARP, 5);
    launch(first, ONE_WARP, 5);
    launch(add((Record){RECORD_STREAM, .stream.type = STREAM_LEGACY}, NULL), ONE_WARP, 5);
    OpId eighth = launch(streams(1), ONE_WARP, 5);
    run();
    expect_near(end_ms(eighth), 5.0);
}
END_TEST

START_TEST(a_host_wait_delays_later_work)
{
    StreamId first = streams(2);
    launch(first, ONE_WARP, 5);
    synchronize(first);
    launch(first + 1, ONE_WARP, 5);
    expect_near(total_ms(), 10.0);
}
END_TEST

START_TEST(devices_share_nothing)
{
    launch(stream_on(0, 0), (Shape){WAVE, 2}, 5);
    launch(stream_on(1, 0), (Shape){WAVE, 2}, 5);
    expect_near(total_ms(), 5.0);
}
END_TEST

START_TEST(an_earlier_scenario_does_not_count)
{
    StreamId stream = streams(1);
    OpId earlier = launch(stream, ONE_WARP, 50);
    add((Record){RECORD_SCENARIO_END}, NULL);
    add((Record){RECORD_SCENARIO}, NULL);
    launch(stream, ONE_WARP, 5);
    expect_near(total_ms(), 5.0);
    ck_assert_uint_eq(times[earlier].end_ns, 0);
}
END_TEST

// The trace has one thread's calls before the other's, but neither thread waits for the other.
START_TEST(threads_join_a_queue_in_modelled_order)
{
    StreamId first = streams(9);
    launch(first, ONE_WARP, 5);
    synchronize(first);
    launch(first, ONE_WARP, 5);
    ThreadId other = add((Record){RECORD_THREAD}, NULL);
    OpId marker = add((Record){RECORD_OP, other, .op = {OP_MARKER, first + 8}}, NULL);
    run();
    ck_assert_double_lt(end_ms(marker), 1);
}
END_TEST

START_TEST(work_passes_a_callback_that_waits_for_it)
{
    StreamId first = streams(9);
    OpId callback = submit(OP_CALLBACK, first, 0), behind = launch(first, ONE_WARP, 5);
    launch_in_each(first + 1, 7, ONE_WARP, 0);
    launch(first + 8, ONE_WARP, 5);
    synchronize(first + 8);
    add((Record){RECORD_SYNC, .sync = {1, SYNC_RELEASE}}, NULL);
    ThreadId body = add((Record){RECORD_THREAD, .start.callback = callback}, NULL);
    add((Record){RECORD_SYNC, body, .sync = {1, SYNC_ACQUIRE}}, NULL);
    add((Record){RECORD_THREAD_END, body}, NULL);
    run();
    expect_near(end_ms(behind), 10.0);
}
END_TEST

KIT_SUITE(model)
{
    tcase_add_checked_fixture(tests, begin, end);
    tcase_add_loop_test(tests, at_most_128_kernels_are_resident, 0, G_N_ELEMENTS(RESIDENT));
    tcase_add_loop_test(tests, issuing_stream_by_stream_blocks_the_queues, 0, G_N_ELEMENTS(STREAM_BY_STREAM));
    tcase_add_loop_test(tests, issuing_kernel_by_kernel_does_not, 0, G_N_ELEMENTS(STREAM_BY_STREAM));
    tcase_add_loop_test(tests, two_blocks_of_1024_threads_fill_a_multiprocessor, 0, G_N_ELEMENTS(LARGE));
    tcase_add_loop_test(tests, an_urgent_kernel_waits_for_one_wave_and_an_equal_one_for_all, 0, 2);
    tcase_add_loop_test(tests, a_pinned_copy_of_256_mib_takes_its_measured_time, 0, 2);
    tcase_add_test(tests, copies_take_turns_only_in_one_direction);
    tcase_add_loop_test(tests, only_a_record_that_takes_the_time_blocks_its_queue, 0, 2);
    tcase_add_test(tests, an_urgent_stream_shares_the_queues);
    tcase_add_test(tests, a_stream_with_no_work_takes_no_turn_at_the_queues);
    tcase_add_test(tests, the_default_stream_takes_no_turn_at_the_queues);
    tcase_add_test(tests, a_host_wait_delays_later_work);
    tcase_add_test(tests, devices_share_nothing);
    tcase_add_test(tests, an_earlier_scenario_does_not_count);
    tcase_add_test(tests, threads_join_a_queue_in_modelled_order);
    tcase_add_test(tests, work_passes_a_callback_that_waits_for_it);
}
