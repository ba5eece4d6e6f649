// The analysis gives each small made-up program its cause, repair, fault or obstacle, and each has its words.
#include "tests/suites.h"

#include "judge/explain/explain.h"

#include <string.h>

// What every program starts with.
enum { MAIN = 1, WORKER };
enum { LEGACY = 1, A, B, C, NON_BLOCKING, PER_THREAD, OF_DEVICE_1 };
enum { SOURCE = 1, ASYNC_COPY, SYNC_COPY, SYNC_MEMSET, FREE };
enum { EVENT = 1, MAX_LINES = 6 };
enum { NOTHING, PINNED = 0x100000, POOL = 0x200000, HEAP = 0x300000, VARIABLE = 0x400000, BYTES = 64 };

// A call, an access by the host, or both. The n-th of a program stands at line n.
typedef struct {
    Record call;
    AccessMode mode;
    uint64_t address;
} Line;

// clang-format off
#define READS(address) ACCESS_READ, address
#define WRITES(address) ACCESS_WRITE, address
#define OP(thread, call, ...) {RECORD_OP, thread, .name = (call), .op = {__VA_ARGS__}}
#define WAIT(call, ...) {{RECORD_WAIT, MAIN, .name = (call), .wait = {__VA_ARGS__}}}
#define KERNEL(stream) {OP(MAIN, 0, OP_KERNEL, stream), WRITES(PINNED)}
#define RECORD(stream) {OP(MAIN, 0, OP_RECORD_EVENT, stream, EVENT)}
#define AWAIT(stream) {OP(MAIN, 0, OP_WAIT_EVENT, stream, EVENT)}
#define HOST(...) {{.thread = MAIN}, __VA_ARGS__}
#define FAILURE(call, ...) {{RECORD_FAILURE, MAIN, .name = (call), .failure = {__VA_ARGS__}}}
#define STRAY(address) {{RECORD_STRAY, MAIN, .stray = {{address, (address) + 4}, 1}}}
#define OTHER_KERNEL(stream) {OP(MAIN, 0, OP_KERNEL, stream), WRITES(POOL)}
// clang-format on

static void add(GByteArray *bytes, Record record, const void *payload)
{
    g_byte_array_append(bytes, (const guint8 *)&record, sizeof record);
    g_byte_array_append(bytes, payload, record.payload_bytes);
}

static void add_prelude(GByteArray *bytes)
{
    static const char names[][16] = {"file.cu", "cudaMemcpyAsync", "cudaMemcpy", "cudaMemset", "cudaFree"};
    static const StreamType types[] = {STREAM_LEGACY,   STREAM_BLOCKING,     STREAM_BLOCKING,
                                       STREAM_BLOCKING, STREAM_NON_BLOCKING, STREAM_PER_THREAD,
                                       STREAM_BLOCKING};
    static const MemoryKind memories[] = {MEMORY_PINNED, MEMORY_STREAM_ORDERED, MEMORY_HEAP};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        add(bytes, (Record){RECORD_STRING, .payload_bytes = sizeof names[i]}, names[i]);
    for (uint32_t line = 1; line <= MAX_LINES; line++)
        add(bytes, (Record){RECORD_SITE, .name = SOURCE, .place.line = line}, NULL);
    for (ThreadId thread = MAIN; thread <= WORKER; thread++)
        add(bytes, (Record){.kind = RECORD_THREAD}, NULL);
    for (StreamId id = LEGACY; id <= OF_DEVICE_1; id++)
        add(bytes, (Record){RECORD_STREAM, MAIN, .stream = {0, types[id - 1], id == OF_DEVICE_1}}, NULL);
    for (uint64_t i = 0, start = PINNED; i < G_N_ELEMENTS(memories); i++, start += PINNED)
        add(bytes, (Record){RECORD_BUFFER, MAIN, .buffer = {0, {start, start + BYTES}, memories[i]}}, NULL);
    add(bytes, (Record){RECORD_EVENT, MAIN}, NULL);
}

static Trace *trace_of(const Line *lines)
{
    GByteArray *bytes = g_byte_array_new();
    add_prelude(bytes);
    for (uint32_t i = 0, ops = 0; i < MAX_LINES && lines[i].call.thread != 0; i++) {
        Record call = lines[i].call;
        Range range = {lines[i].address, lines[i].address + BYTES};
        call.site = i + 1;
        if (call.kind != RECORD_STRING)
            add(bytes, call, NULL);
        OpId op = call.kind == RECORD_OP ? ++ops : 0;
        if (lines[i].address != NOTHING)
            add(bytes,
                (Record){RECORD_ACCESS, call.thread, call.site, .payload_bytes = sizeof range,
                         .access = {op, lines[i].mode}},
                &range);
    }
    g_autoptr(GBytes) whole = g_byte_array_free_to_bytes(bytes);
    char *error = NULL;
    Trace *trace = trace_parse(whole, &error);
    ck_assert_msg(trace != NULL, "%s", error);
    return trace;
}

// The program has one finding, and this is in its message, notes or help.
static void expect_words(const Replay *replay, const char *expected)
{
    g_autoptr(Sources) sources = sources_new(true);
    g_autoptr(Words) words = words_new(replay, sources);
    g_autoptr(GPtrArray) findings = findings_new();
    explain_trace(words, FIND_MISTAKES_AND_LOST_OVERLAP, findings);
    ck_assert_int_eq(findings->len, 1);
    const Finding *finding = findings->pdata[0];
    const char *text = words_format(words, "%s\n%s\n%s", finding->message,
                                    finding->notes->len > 0 ? (const char *)finding->notes->pdata[0] : "",
                                    finding->help != NULL ? finding->help : "");
    ck_assert_msg(strstr(text, expected) != NULL, "\"%s\" is not in:\n%s", expected, text);
}

#define NO_DECOY DECOY_COUNT

static const struct {
    Line lines[MAX_LINES];
    CauseKind cause;
    Decoy decoy;
    Repair repair;
    const char *words;
} HAZARDS[] = {
    {{KERNEL(A), KERNEL(B)}, CAUSE_TWO_STREAMS, NO_DECOY, {REPAIR_ADD_EVENT}, "two streams run in any order"},
    {{KERNEL(A), KERNEL(OF_DEVICE_1)}, CAUSE_TWO_DEVICES, NO_DECOY, {REPAIR_ADD_EVENT}, "different devices"},
    {{KERNEL(PER_THREAD), KERNEL(A)}, CAUSE_PER_THREAD_STREAM, NO_DECOY, {REPAIR_ADD_EVENT}, "is no barrier"},
    {{{OP(MAIN, SYNC_MEMSET, OP_MEMSET, LEGACY), WRITES(PINNED)}, KERNEL(NON_BLOCKING)},
     CAUSE_NON_BLOCKING_STREAM,
     DECOY_SYNCHRONOUS_MEMSET,
     {REPAIR_USE_ONE_STREAM, REPAIR_ADD_EVENT},
     "; cudaMemset returns before the memory is set\nput both in one stream; or record an event"},
    {{{OP(MAIN, SYNC_COPY, OP_COPY, LEGACY), WRITES(PINNED)}, KERNEL(NON_BLOCKING)},
     CAUSE_NON_BLOCKING_STREAM,
     DECOY_SYNCHRONOUS_COPY,
     {REPAIR_USE_ONE_STREAM, REPAIR_ADD_EVENT},
     "; cudaMemcpy may return before"},
    {{KERNEL(A), RECORD(C), AWAIT(B), KERNEL(B)},
     CAUSE_TWO_STREAMS,
     DECOY_EVENT_OF_OTHER_STREAM,
     {REPAIR_ADD_EVENT},
     "but that was recorded in stream 4"},
    {{AWAIT(B), KERNEL(A), RECORD(A), KERNEL(B)},
     CAUSE_WAIT_BEFORE_FIRST_RECORD,
     NO_DECOY,
     {REPAIR_RECORD_THEN_WAIT},
     "recorded at line 3, so it waits for nothing"},
    {{RECORD(A), AWAIT(B), KERNEL(A), RECORD(A), KERNEL(B)},
     CAUSE_WAIT_BEFORE_NEW_RECORD,
     NO_DECOY,
     {REPAIR_RECORD_THEN_WAIT},
     "recorded at line 4, so it waits for an older record"},
    {{KERNEL(A), RECORD(A), KERNEL(B), AWAIT(B)},
     CAUSE_WAIT_TOO_LATE,
     NO_DECOY,
     {REPAIR_WAIT_EARLIER},
     "move the wait before line 3"},
    {{RECORD(A), KERNEL(A), AWAIT(B), KERNEL(B)},
     CAUSE_RECORD_TOO_EARLY,
     NO_DECOY,
     {REPAIR_WAIT_FOR_LATER_RECORD},
     "as recorded at line 1"},
    {{KERNEL(A), {OP(WORKER, 0, OP_RECORD_EVENT, A, EVENT)}, AWAIT(B), KERNEL(B)},
     CAUSE_RECORD_IN_OTHER_THREAD,
     NO_DECOY,
     {REPAIR_ORDER_RECORD},
     "but another thread records it"},
    {{KERNEL(A), AWAIT(B), KERNEL(B)},
     CAUSE_NEVER_RECORDED,
     NO_DECOY,
     {REPAIR_ADD_RECORD},
     "after line 1 and before the wait"},
    {{{OP(MAIN, 0, OP_MARKER, A)},
      {OP(MAIN, 0, OP_KERNEL, A, 0, 1), WRITES(PINNED)},
      {OP(MAIN, 0, OP_COPY, A, 0, 1), READS(PINNED)}},
     CAUSE_NO_GRAPH_EDGE,
     NO_DECOY,
     {REPAIR_ADD_GRAPH_EDGE},
     "make the copy at line 3 depend on"},
    {{KERNEL(A), {OP(WORKER, 0, OP_KERNEL, A), WRITES(PINNED)}},
     CAUSE_UNORDERED_CALLS,
     NO_DECOY,
     {REPAIR_ORDER_CALLS},
     "order the two calls"},
    {{KERNEL(A), {OP(WORKER, 0, OP_KERNEL, B), WRITES(PINNED)}},
     CAUSE_UNORDERED_CALLS,
     NO_DECOY,
     {REPAIR_WAIT_BEFORE_HANDOVER},
     "have the first thread wait"},
    {{{{.thread = WORKER}, WRITES(PINNED)}, KERNEL(A)},
     CAUSE_OTHER_THREADS_CODE,
     NO_DECOY,
     {REPAIR_ORDER_THREADS},
     "that call come after line 1"},
    {{{OP(MAIN, 0, OP_FREE, A), ACCESS_FREE, POOL}, OTHER_KERNEL(A)},
     CAUSE_RELEASED_FIRST,
     NO_DECOY,
     {REPAIR_RELEASE_LATER},
     "release it only after line 2"},
    {{KERNEL(A), HOST(READS(PINNED))},
     CAUSE_NO_HOST_WAIT,
     NO_DECOY,
     {REPAIR_WAIT_FOR_STREAM_OR_EVENT},
     "before line 2, make the host wait for stream 2"},
    {{{OP(MAIN, ASYNC_COPY, OP_COPY, A), READS(PINNED)}, HOST(WRITES(PINNED))},
     CAUSE_NO_HOST_WAIT,
     NO_DECOY,
     {REPAIR_WAIT_FOR_STREAM_OR_EVENT, REPAIR_MOVE_INTO_CALLBACK},
     "after line 1; or do this host work"},
    {{{OP(MAIN, 0, OP_CALLBACK, A), READS(PINNED)}, HOST(WRITES(PINNED))},
     CAUSE_NO_HOST_WAIT,
     NO_DECOY,
     {REPAIR_WAIT_FOR_STREAM, REPAIR_MOVE_INTO_CALLBACK},
     "; or do this host work"},
    {{{OP(MAIN, 0, OP_CALLBACK, A), WRITES(VARIABLE)}, HOST(READS(VARIABLE))},
     CAUSE_NO_HOST_WAIT,
     NO_DECOY,
     {REPAIR_WAIT_FOR_CALLBACK, REPAIR_SIGNAL_FROM_CALLBACK},
     "before line 2; or let the callback signal"},
    {{{OP(MAIN, 0, OP_CALLBACK, A), READS(VARIABLE)}, HOST(WRITES(VARIABLE))},
     CAUSE_NO_HOST_WAIT,
     NO_DECOY,
     {REPAIR_GIVE_CALLBACK_OWN_DATA},
     "data of its own"},
    {{{OP(WORKER, 0, OP_KERNEL, PER_THREAD), WRITES(PINNED)}, HOST(READS(PINNED))},
     CAUSE_NO_HOST_WAIT,
     NO_DECOY,
     {REPAIR_WAIT_IN_OWN_THREAD},
     "only its own thread"},
    {{KERNEL(A), WAIT(0, WAIT_FOR_STREAM, B), HOST(READS(PINNED))},
     CAUSE_NO_HOST_WAIT,
     DECOY_WAIT_FOR_OTHER_WORK,
     {REPAIR_WAIT_FOR_STREAM_OR_EVENT},
     "at line 2 waits only for stream 3"},
    {{KERNEL(A), {{RECORD_POLL, MAIN, .wait = {WAIT_FOR_STREAM, A, WAIT_POLLED}}}, HOST(READS(PINNED))},
     CAUSE_NO_HOST_WAIT,
     DECOY_POLL,
     {REPAIR_WAIT_FOR_STREAM_OR_EVENT},
     "at line 2 does not wait"},
    {{KERNEL(A),
      {{RECORD_SYNC, WORKER, .sync = {1, SYNC_SEMAPHORE_POST}}},
      {{RECORD_SYNC, MAIN, .sync = {1, SYNC_SEMAPHORE_WAIT}}},
      HOST(READS(PINNED))},
     CAUSE_NO_HOST_WAIT,
     DECOY_SEMAPHORE,
     {REPAIR_WAIT_FOR_STREAM_OR_EVENT},
     "the semaphore wait at line 3"},
    {{OTHER_KERNEL(A), HOST(ACCESS_FREE, POOL)},
     CAUSE_NO_HOST_WAIT,
     DECOY_FREE_OF_POOL_MEMORY,
     {REPAIR_FREE_IN_STREAM},
     "cudaFree never waits"},
    {{KERNEL(A), WAIT(ASYNC_COPY, WAIT_FOR_STREAM, A, WAIT_LIKELY), HOST(READS(PINNED))},
     CAUSE_PAGEABLE_COPY_WAITS,
     NO_DECOY,
     {REPAIR_WAIT_FOR_FIRST},
     "cudaMemcpyAsync at line 2 waits on today's drivers because"},
    {{KERNEL(A), WAIT(FREE, WAIT_FOR_DEVICE, 0, WAIT_LIKELY), HOST(READS(PINNED))},
     CAUSE_CALL_WAITS,
     NO_DECOY,
     {REPAIR_WAIT_FOR_FIRST},
     "cudaFree at line 2 waits on today's drivers, but"},
};

START_TEST(a_hazard_gets_its_cause_and_repair)
{
    g_autoptr(Trace) trace = trace_of(HAZARDS[_i].lines);
    g_autoptr(Replay) replay = replay_new(trace);
    g_auto(Analysis) analysis = analysis_of(replay, FIND_MISTAKES);
    ck_assert_int_eq(analysis.hazards->len, 1);
    const Diagnosis *found = &((const HazardGroup *)analysis.hazards->pdata[0])->example;
    ck_assert_int_eq(found->cause.kind, HAZARDS[_i].cause);
    for (Decoy decoy = 0; decoy < DECOY_COUNT; decoy++)
        ck_assert_int_eq(found->cause.decoys[decoy], decoy == HAZARDS[_i].decoy);
    ck_assert_int_eq(found->repair.kind, HAZARDS[_i].repair.kind);
    ck_assert_int_eq(found->repair.alternative, HAZARDS[_i].repair.alternative);
    expect_words(replay, HAZARDS[_i].words);
}
END_TEST

START_TEST(hazards_that_one_edge_would_mend_are_one_group)
{
    g_autoptr(Trace) trace =
        trace_of((Line[MAX_LINES]){OTHER_KERNEL(A), KERNEL(A), KERNEL(B), OTHER_KERNEL(B)});
    g_autoptr(Replay) replay = replay_new(trace);
    g_auto(Analysis) analysis = analysis_of(replay, FIND_MISTAKES);
    ck_assert_int_eq(analysis.hazards->len, 1);
    const HazardGroup *group = analysis.hazards->pdata[0];
    ck_assert_int_eq(group->example.hazard.first->site, 2);
    ck_assert_int_eq(group->folded->len, 1);
    ck_assert_int_eq(g_array_index(group->folded, Hazard, 0).first->site, 1);
    ck_assert_int_eq(group->pairs->len, 2);
    ck_assert(g_array_index(group->pairs, RacingPair, 0).is_cause);
    ck_assert(!g_array_index(group->pairs, RacingPair, 1).is_cause);
}
END_TEST

static const struct {
    Line lines[MAX_LINES];
    FindingKind kind;
    Fault fault;
    const char *words;
} MISUSES[] = {
    {{FAILURE(FREE, FAILURE_API)}, FINDING_API_ERROR, FAULT_CALL_FAILS, "a call that fails does nothing"},
    {{KERNEL(A), FAILURE(0, FAILURE_API, 1)}, FINDING_API_ERROR, FAULT_KERNEL_FAILS, "kernel `` fails"},
    {{FAILURE(SYNC_COPY, FAILURE_IN_CALLBACK)},
     FINDING_CALL_IN_CALLBACK,
     FAULT_CALL_IN_CALLBACK,
     "queue that work"},
    {{FAILURE(FREE, FAILURE_IN_CALLBACK)},
     FINDING_CALL_IN_CALLBACK,
     FAULT_FREE_IN_CALLBACK,
     "free it on the host"},
    {{FAILURE(0, FAILURE_WRONG_DEVICE)},
     FINDING_WRONG_DEVICE,
     FAULT_OTHER_DEVICES_OBJECT,
     "cudaSetDevice first"},
    {{KERNEL(A), FAILURE(0, FAILURE_WRONG_DEVICE, 1)},
     FINDING_WRONG_DEVICE,
     FAULT_NO_PEER_ACCESS,
     "enable peer"},
    {{FAILURE(SYNC_COPY, FAILURE_OUT_OF_BOUNDS)},
     FINDING_OUT_OF_BOUNDS,
     FAULT_CALL_OUT_OF_BOUNDS,
     "cudaMemcpy is out of bounds"},
    {{RECORD(A), {{RECORD_ELAPSED, MAIN, .elapsed = {EVENT, EVENT, true}}}},
     FINDING_UNPROMISED_WAIT,
     FAULT_UNPROMISED_TIME,
     "has completed these events"},
    {{RECORD(A), {{RECORD_ELAPSED, MAIN, .elapsed = {EVENT, EVENT, false}}}},
     FINDING_API_ERROR,
     FAULT_TIME_NOT_READY,
     "cudaErrorNotReady"},
    {{AWAIT(A)}, FINDING_UNRECORDED_EVENT, FAULT_EMPTY_WAIT, "this waits for nothing"},
    {{KERNEL(A), STRAY(8)}, FINDING_OUT_OF_BOUNDS, FAULT_NULL_POINTER, "reads through a null pointer"},
    {{KERNEL(A), STRAY(VARIABLE)},
     FINDING_OUT_OF_BOUNDS,
     FAULT_WILD_POINTER,
     "outside every CUDA allocation"},
    {{KERNEL(A), STRAY(HEAP)}, FINDING_OUT_OF_BOUNDS, FAULT_PAGEABLE_MEMORY, "which is pageable host memory"},
    {{KERNEL(A), STRAY(POOL - 4)}, FINDING_OUT_OF_BOUNDS, FAULT_UNDERRUN, "before the start"},
    {{HOST(WRITES(PINNED + 4))}, FINDING_OUT_OF_BOUNDS, FAULT_OVERRUN, "the host writes past the end"},
};

START_TEST(a_misuse_gets_its_fault)
{
    g_autoptr(Trace) trace = trace_of(MISUSES[_i].lines);
    g_autoptr(Replay) replay = replay_new(trace);
    g_auto(Analysis) analysis = analysis_of(replay, FIND_MISTAKES);
    ck_assert_int_eq(analysis.misuses->len, 1);
    const Misuse *found = analysis.misuses->pdata[0];
    ck_assert_int_eq(found->kind, MISUSES[_i].kind);
    ck_assert_int_eq(found->fault, MISUSES[_i].fault);
    expect_words(replay, MISUSES[_i].words);
}
END_TEST

// Each stands between two kernels that share no data.
static const struct {
    Line lines[2];
    Obstacle obstacle;
    const char *words;
} OBSTACLES[] = {
    {{RECORD(A), AWAIT(B)}, OBSTACLE_EVENT, "line 3 waits for more than it needs"},
    {{RECORD(C), {OP(MAIN, 0, OP_MEMSET, LEGACY)}},
     OBSTACLE_DEFAULT_STREAM,
     "line 3 uses the default stream"},
    {{RECORD(C), {OP(MAIN, 0, OP_MARKER, C, 0, 0, 1)}}, OBSTACLE_PEER_COPY, "cudaMemcpyPeerAsync at line 3"},
    {{RECORD(C), WAIT(ASYNC_COPY, WAIT_FOR_STREAM, A, WAIT_LIKELY)},
     OBSTACLE_PAGEABLE_COPY,
     "pinned memory at line 3"},
    {{RECORD(C), WAIT(SYNC_COPY, WAIT_FOR_STREAM, A)}, OBSTACLE_SYNCHRONOUS_COPY, "Async form at line 3"},
    {{RECORD(C), WAIT(FREE, WAIT_FOR_DEVICE, 0, WAIT_LIKELY)},
     OBSTACLE_UNPROMISED_WAIT,
     "move line 3 past the work"},
    {{RECORD(C), WAIT(0, WAIT_FOR_DEVICE)}, OBSTACLE_HOST_WAIT, "the host stops at line 3"},
};

START_TEST(lost_overlap_gets_its_obstacle)
{
    g_autoptr(Trace) trace = trace_of(
        (Line[MAX_LINES]){KERNEL(A), OBSTACLES[_i].lines[0], OBSTACLES[_i].lines[1], OTHER_KERNEL(B)});
    g_autoptr(Replay) replay = replay_new(trace);
    g_autoptr(GPtrArray) losses = overlap_find_losses(replay);
    ck_assert_int_eq(losses->len, 1);
    const LostOverlap *loss = losses->pdata[0];
    ck_assert_int_eq(loss->obstacle, OBSTACLES[_i].obstacle);
    ck_assert_int_eq(loss->wait.site, 3);
    expect_words(replay, OBSTACLES[_i].words);
}
END_TEST

KIT_SUITE(analysis)
{
    tcase_add_loop_test(tests, a_hazard_gets_its_cause_and_repair, 0, G_N_ELEMENTS(HAZARDS));
    tcase_add_test(tests, hazards_that_one_edge_would_mend_are_one_group);
    tcase_add_loop_test(tests, a_misuse_gets_its_fault, 0, G_N_ELEMENTS(MISUSES));
    tcase_add_loop_test(tests, lost_overlap_gets_its_obstacle, 0, G_N_ELEMENTS(OBSTACLES));
}
