#include "judge/explain/misuse.h"

#include "base/range_map.h"
#include "judge/analysis/conflicts.h"

#include <inttypes.h>

typedef struct {
    Words *words;
    const Replay *replay;
    GPtrArray *findings;
    GHashTable *seen; // kind, exercise and line -> Finding, or NULL in a reference scenario
} Reporter;

static gpointer key_of(const Reporter *reporter, FindingKind kind, NodeId node, SiteId site)
{
    const Scenario *scenario = replay_scenario(reporter->replay, node);
    gsize exercise = scenario == NULL ? 0 : scenario->record->scenario.exercise;
    return GSIZE_TO_POINTER((exercise << 32 | site) * FINDING_KIND_COUNT + kind);
}

// A repeat at the same line only adds to the count.
static bool is_repeat(Reporter *reporter, FindingKind kind, NodeId node, SiteId site)
{
    const Scenario *scenario = replay_scenario(reporter->replay, node);
    Finding *finding = g_hash_table_lookup(reporter->seen, key_of(reporter, kind, node, site));
    if (finding != NULL)
        finding->count++;
    return finding != NULL || (scenario != NULL && scenario->record->scenario.is_reference);
}

static Finding *add(Reporter *reporter, Finding *finding, NodeId node, SiteId site, const char *what)
{
    words_locate(reporter->words, finding, node, site, what);
    g_hash_table_insert(reporter->seen, key_of(reporter, finding->kind, node, site), finding);
    words_file(reporter->words, reporter->findings, finding, node);
    return finding;
}

// A kernel's fault has two lines: the launch, and the statement inside.
static Finding *add_at_op(Reporter *reporter, Finding *finding, const Step *step, OpId op, const char *what)
{
    SiteId inner = step->record->site, site = op == 0 ? inner : replay_op(reporter->replay, op)->site;
    NodeId node = op == 0 ? step->node : order_op(reporter->replay->order, op)->start;
    add(reporter, finding, node, site, what);
    if (inner != site)
        words_locate(reporter->words, finding, node, inner, "the statement in the kernel");
    return finding;
}

static bool is_repeat_at_op(Reporter *reporter, FindingKind kind, const Step *step, OpId op)
{
    if (op == 0)
        return is_repeat(reporter, kind, step->node, step->record->site);
    return is_repeat(reporter, kind, order_op(reporter->replay->order, op)->start,
                     replay_op(reporter->replay, op)->site);
}

static void report_failure(Reporter *reporter, const Step *step)
{
    static const FindingKind kinds[] = {[FAILURE_API] = FINDING_API_ERROR,
                                        [FAILURE_WRONG_DEVICE] = FINDING_WRONG_DEVICE,
                                        [FAILURE_IN_CALLBACK] = FINDING_CALL_IN_CALLBACK,
                                        [FAILURE_OUT_OF_BOUNDS] = FINDING_OUT_OF_BOUNDS};
    const Record *record = step->record;
    FindingKind kind = kinds[record->failure.kind];
    OpId op = record->failure.op;
    if (is_repeat_at_op(reporter, kind, step, op))
        return;
    const char *name = trace_name(reporter->replay->trace, record);
    const char *subject = op != 0 ? words_format(reporter->words, "kernel `%s`", name) : name;
    Finding *finding =
        kind == FINDING_CALL_IN_CALLBACK
            ? finding_new(kind, "a callback calls %s, and no CUDA call is allowed there", subject)
            : finding_new(kind,
                          kind == FINDING_OUT_OF_BOUNDS && op == 0 ? "%s is out of bounds: %s"
                                                                   : "%s fails with %s",
                          subject, record_text(record));
    add_at_op(reporter, finding, step, op, words_format(reporter->words, "%s fails", subject));
    if (kind == FINDING_CALL_IN_CALLBACK && g_str_has_prefix(name, "cudaFree"))
        finding_help(
            finding,
            "free it on the host after waiting for the stream; a callback may use only free and delete");
    else if (kind == FINDING_CALL_IN_CALLBACK)
        finding_help(finding, "queue that work in the stream, before or after the callback; or let the "
                              "callback signal a host thread");
    else if (kind == FINDING_WRONG_DEVICE && op != 0)
        finding_help(finding, "enable peer access on the kernel's device, or copy the data to that device");
    else if (kind == FINDING_WRONG_DEVICE)
        finding_help(finding, "streams, events and memory belong to the device that was current when they "
                              "were made, and each thread starts on device 0: call cudaSetDevice first");
    else if (kind == FINDING_API_ERROR && op == 0)
        finding_note(finding, "a call that fails does nothing, whether or not its result is checked");
}

static Finding *describe_stray(Reporter *reporter, const char *actor, bool writes, Range range, NodeId node)
{
    const char *verb = writes ? "writes" : "reads";
    const Record *buffer = replay_buffer(reporter->replay, range.start, node);
    if (buffer == NULL) {
        Finding *finding =
            finding_new(FINDING_OUT_OF_BOUNDS, "%s %s %s", actor, verb,
                        range.start < GUARD_BYTES ? "through a null pointer"
                                                  : "an address outside every CUDA allocation");
        finding_help(
            finding,
            "check the pointer and the index; a kernel cannot use memory from malloc, new or the stack");
        return finding;
    }
    Range whole = buffer->buffer.range;
    const char *name = words_buffer(reporter->words, range.start, node, 0);
    if (buffer->buffer.kind == MEMORY_HEAP && range.start >= whole.start && range.end <= whole.end) {
        Finding *finding =
            finding_new(FINDING_OUT_OF_BOUNDS, "%s %s %s, which is pageable host memory", actor, verb, name);
        finding_help(finding, "a kernel cannot use such memory: copy it to device memory, and pass that");
        return finding;
    }
    Finding *finding = finding_new(FINDING_OUT_OF_BOUNDS, "%s %s %s of %s", actor, verb,
                                   range.start < whole.start ? "before the start" : "past the end", name);
    finding_note(finding, "%s has %" PRIu64 " bytes", name, whole.end - whole.start);
    finding_help(finding, "check the offset and the count; a last chunk is often shorter than the rest");
    return finding;
}

static const char *stray_bytes(Reporter *reporter, Range range, NodeId node)
{
    RangeSet bytes = ranges_of(&range);
    bool is_known = bytes.count > 0 && replay_buffer(reporter->replay, range.start, node) != NULL;
    return is_known ? words_bytes(reporter->words, &bytes, node, 0) : "an invalid address";
}

static void report_stray(Reporter *reporter, const Step *step)
{
    const Record *record = step->record;
    OpId op = record->stray.op;
    if (is_repeat_at_op(reporter, FINDING_OUT_OF_BOUNDS, step, op))
        return;
    Words *words = reporter->words;
    const char *name = trace_name(reporter->replay->trace, record);
    NodeId node = op == 0 ? step->node : order_op(reporter->replay->order, op)->start;
    Finding *finding = describe_stray(reporter, op != 0 ? words_format(words, "`%s`", name) : name,
                                      record->stray.writes, record->stray.range, node);
    const char *bytes = stray_bytes(reporter, record->stray.range, node);
    add_at_op(reporter, finding, step, op,
              words_format(words, "%s%s %s %s", op != 0 ? "kernel " : "", name,
                           record->stray.writes ? "writes" : "reads", bytes));
}

// Of the map's ranges that overlap `range`, the part that the lowest shares with it. Empty if there is none.
static Range lowest_overlap(GTree *map, Range range)
{
    Range lowest = {0};
    for (const Range *found; range.start < range.end && (found = range_map_find(map, range)) != NULL;
         range.end = lowest.start)
        lowest = (Range){MAX(found->start, range.start), MIN(found->end, range.end)};
    return lowest;
}

static void report_host_overrun(Reporter *reporter, const Access *access, GTree *guards)
{
    Range range = {0};
    for (size_t i = 0; i < access->bytes.count && range.end == 0; i++)
        range = lowest_overlap(guards, access->bytes.items[i]);
    if (range.end == 0 || is_repeat(reporter, FINDING_OUT_OF_BOUNDS, access->node, access->site))
        return;
    bool writes = !access_is_read(access);
    add(reporter,
        describe_stray(reporter, words_actor(reporter->words, access->node), writes, range, access->node),
        access->node, access->site,
        words_format(reporter->words, "host code %s %s", writes ? "writes" : "reads",
                     stray_bytes(reporter, range, access->node)));
}

static void insert_guard(GTree *guards, Range range)
{
    if (range.start >= range.end)
        return;
    Range *copy = g_new(Range, 1);
    *copy = range;
    range_map_add(guards, copy);
}

static void remove_guards(GTree *guards, Range range)
{
    for (Range *found; range.start < range.end && (found = range_map_find(guards, range)) != NULL;
         g_free(found)) {
        g_tree_remove(guards, found);
        insert_guard(guards, (Range){found->start, range.start});
        insert_guard(guards, (Range){range.end, found->end});
    }
}

static void add_guards(GTree *guards, const Record *buffer)
{
    if (buffer->buffer.kind == MEMORY_DEVICE || buffer->buffer.kind == MEMORY_STREAM_ORDERED)
        return;
    Range inner = buffer->buffer.range, outer = buffer_with_guards(buffer);
    Range sides[] = {{outer.start, inner.start}, {inner.end, outer.end}};
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
        remove_guards(guards, sides[i]);
        insert_guard(guards, sides[i]);
    }
}

// Host code that runs off a pinned or managed buffer lands in its guard space.
static void report_host_overruns(Reporter *reporter)
{
    const Replay *replay = reporter->replay;
    g_autoptr(GTree) guards = range_map_new();
    guint buffers = 0;
    for (guint i = 0; i < replay->accesses->len; i++) {
        const Access *access = &g_array_index(replay->accesses, Access, i);
        while (buffers < replay->steps[RECORD_BUFFER]->len &&
               replay_step(replay, RECORD_BUFFER, buffers)->node < access->node)
            add_guards(guards, replay_step(replay, RECORD_BUFFER, buffers++)->record);
        for (size_t j = 0; access->mode == ACCESS_RECYCLE && j < access->bytes.count; j++)
            remove_guards(guards, access->bytes.items[j]);
        if (access->mode != ACCESS_RECYCLE && !access_is_release(access) &&
            graph_node(replay->order->graph, access->node)->kind == NODE_CODE)
            report_host_overrun(reporter, access, guards);
    }
    remove_guards(guards, (Range){0, UINT64_MAX});
}

static void report_unpromised_time(Reporter *reporter, const Step *step)
{
    const Order *order = reporter->replay->order;
    for (int i = 0; i < 2; i++) {
        if (clocks_before(order->promised, order_op(order, step->bound[i])->end, step->node) ||
            is_repeat(reporter, FINDING_UNPROMISED_WAIT, step->node, step->record->site))
            continue;
        Finding *finding = finding_new(FINDING_UNPROMISED_WAIT,
                                       "only a wait that CUDA does not promise has completed these events");
        finding_help(
            add(reporter, finding, step->node, step->record->site, "cudaEventElapsedTime reads their times"),
            "wait for the later event with cudaEventSynchronize first");
        return;
    }
}

// A loop that asks again until the time is ready is a poll, and no mistake.
static void report_elapsed_times(Reporter *reporter)
{
    const GArray *steps = reporter->replay->steps[RECORD_ELAPSED];
    for (guint i = 0; i < steps->len; i++) {
        const Step *step = &g_array_index(steps, Step, i), *again = i + 1 < steps->len ? step + 1 : NULL;
        SiteId site = step->record->site;
        if (step->record->elapsed.ready) {
            report_unpromised_time(reporter, step);
            continue;
        }
        bool is_poll = again != NULL && again->record->site == site && again->bound[0] == step->bound[0] &&
                       again->bound[1] == step->bound[1];
        if (is_poll || is_repeat(reporter, FINDING_API_ERROR, step->node, site))
            continue;
        Finding *finding =
            finding_new(FINDING_API_ERROR,
                        "cudaEventElapsedTime fails with cudaErrorNotReady unless the timing is lucky");
        add(reporter, finding, step->node, site,
            words_format(reporter->words, "asks for the time from %s to %s",
                         words_event(reporter->words, step->record->elapsed.start),
                         words_event(reporter->words, step->record->elapsed.stop)));
        finding_note(finding,
                     "the call does not wait, and nothing before it makes the host wait for both events");
        finding_help(finding, "make the host wait for the later event first");
    }
}

static EventId awaited_event(const Record *record)
{
    if (record->kind == RECORD_OP)
        return record->op.kind == OP_WAIT_EVENT ? record->op.event : 0;
    return record->wait.target == WAIT_FOR_EVENT ? record->wait.id : 0;
}

// A loop's first rounds may wait for events that only later rounds record. That is no mistake if the event is
// recorded at some time, and the line does wait for something at some time.
static void report_empty_waits(Reporter *reporter, RecordKind kind, GHashTable *blamed)
{
    const Replay *replay = reporter->replay;
    g_autoptr(GHashTable) useful_lines = g_hash_table_new(NULL, NULL);
    g_autofree bool *recorded = g_new0(bool, trace_count(replay->trace, RECORD_EVENT) + 1);
    FOR_EACH_STEP (step, replay, RECORD_OP) {
        recorded[step->record->op.event] |= step->record->op.kind == OP_RECORD_EVENT;
    }
    FOR_EACH_STEP (step, replay, kind) {
        if (awaited_event(step->record) != 0 && step->bound[0] != 0)
            g_hash_table_add(useful_lines, GUINT_TO_POINTER(step->record->site));
    }
    FOR_EACH_STEP (step, replay, kind) {
        EventId event = awaited_event(step->record);
        SiteId site = step->record->site;
        // A lab's smallest sizes leave some of a loop's events unused.
        bool is_first_round = (recorded[event] || replay->scenarios->len > 0) &&
                              g_hash_table_contains(useful_lines, GUINT_TO_POINTER(site));
        if (event == 0 || step->bound[0] != 0 || is_first_round ||
            g_hash_table_contains(blamed, GUINT_TO_POINTER(site)) ||
            is_repeat(reporter, FINDING_UNRECORDED_EVENT, step->node, site))
            continue;
        const char *name = words_event(reporter->words, event);
        Finding *finding =
            finding_new(FINDING_UNRECORDED_EVENT, "this waits for nothing: %s has not been recorded", name);
        add(reporter, finding, step->node, site,
            words_format(reporter->words, "%s waits for %s", words_call(reporter->words, step->node), name));
        finding_help(
            finding,
            "record the event before the wait, after the work that it should stand for; or drop the wait");
    }
}

void misuse_report(Words *words, GPtrArray *findings, GHashTable *blamed_waits)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Reporter reporter = {words, words->replay, findings, seen};
    FOR_EACH_STEP (step, words->replay, RECORD_FAILURE) {
        report_failure(&reporter, step);
    }
    FOR_EACH_STEP (step, words->replay, RECORD_STRAY) {
        report_stray(&reporter, step);
    }
    report_host_overruns(&reporter);
    report_elapsed_times(&reporter);
    report_empty_waits(&reporter, RECORD_OP, blamed_waits);
    report_empty_waits(&reporter, RECORD_WAIT, blamed_waits);
}
