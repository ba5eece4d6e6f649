// Follows data from operation to operation, so that tests need not know a solution's shape.
#include "rubric/scene.h"

enum { FEW_VALUES_BYTES = 256 };

// Where an operation's data comes from.
typedef struct {
    RangeSet writes;
    RangeSet origin; // bytes of the source buffer
    bool computed;   // a kernel has had it
} Flow;

// Takes in the flows of the last operations before `index` to write `bytes`. Returns the bytes that none
// wrote.
static RangeSet gather_writers(const Flow *flows, size_t index, RangeSet bytes, Flow *into)
{
    while (index-- > 0 && bytes.count > 0) {
        if (ranges_overlap(&flows[index].writes, &bytes)) {
            ranges_add_all(&into->origin, &flows[index].origin);
            into->computed |= flows[index].computed;
            bytes = scene_keep(ranges_difference(&bytes, &flows[index].writes));
        }
    }
    return bytes;
}

// For each of `work`, taken in the order of submission, which is a valid one unless there is a race.
static Flow *trace_flows(Ops work, Range source)
{
    Flow *flows = test_memory(work.count * sizeof *flows);
    RangeSet source_bytes = ranges_of(&source);
    for (size_t i = 0; i < work.count; i++) {
        Flow *flow = &flows[i];
        RangeSet untouched = gather_writers(flows, i, scene_footprint(work.ids[i], false), flow);
        RangeSet direct = scene_keep(ranges_intersection(&untouched, &source_bytes));
        ranges_add_all(&flow->origin, &direct);
        ranges_normalize(&flow->origin);
        flow->origin = scene_keep(flow->origin);
        flow->writes = scene_footprint(work.ids[i], true);
        flow->computed |=
            flow->origin.count > 0 && replay_op(scene.replay, work.ids[i])->op.kind == OP_KERNEL;
    }
    return flows;
}

static bool is_fed_by(Ops work, const Flow *flows, OpId op, Range range)
{
    for (size_t i = 0; i < work.count; i++)
        if (work.ids[i] == op)
            return ranges_touch(&flows[i].origin, range);
    return false;
}

Ops ops_fed_by(Ops ops, const char *buffer, size_t offset, size_t bytes)
{
    Range whole = scene_buffer(buffer),
          part = {whole.start + offset, MIN(whole.end, whole.start + offset + bytes)};
    Ops work = all_work();
    const Flow *flows = trace_flows(work, part);
    return FILTERED(ops, op, is_fed_by(work, flows, op, part));
}

// The bytes that the student's host code writes after `node`.
static RangeSet written_by_host_after(NodeId node)
{
    RangeSet written = {0};
    for (guint i = 0; i < scene.replay->accesses->len; i++) {
        const Access *access = &g_array_index(scene.replay->accesses, Access, i);
        bool by_host = graph_node(scene.replay->order->graph, access->node)->kind == NODE_CODE;
        NodeId position = replay_position(scene.replay, access->node);
        if (by_host && access->mode == ACCESS_WRITE && position > node && scene_holds(position) &&
            scene_is_students(position))
            ranges_add_all(&written, &access->bytes);
    }
    ranges_normalize(&written);
    return scene_keep(written);
}

// The host may clear the output first and look at it afterwards. What it leaves there would be its own work.
static void expect_no_results_from_host(Ops work, const char *output)
{
    Range range = scene_buffer(output);
    RangeSet whole = ranges_of(&range), by_host = written_by_host_after(0);
    RangeSet left = scene_keep(ranges_intersection(&by_host, &whole));
    for (size_t i = 0; i < work.count && left.count > 0; i++) {
        RangeSet writes = scene_footprint(work.ids[i], true),
                 later = written_by_host_after(order_op(scene.replay->order, work.ids[i])->call);
        RangeSet replaced = scene_keep(ranges_difference(&writes, &later));
        left = scene_keep(ranges_difference(&left, &replaced));
    }
    ck_assert_msg(left.count == 0, "host code writes the results in %s; that is the device's job", output);
}

// Nor may it upload results: no work may read as much of the host's making as there are results.
static void expect_no_uploaded_results(Ops work, const char *output)
{
    Range range = scene_buffer(output);
    RangeSet by_host = written_by_host_after(0), uploaded = {0};
    for (OpId op = work.ids[0] - 1; op <= work.ids[work.count - 1]; op++) {
        RangeSet reads = scene_footprint(op, false), made = scene_keep(ranges_intersection(&reads, &by_host));
        ranges_add_all(&uploaded, &made);
    }
    ranges_normalize(&uploaded);
    uploaded = scene_keep(uploaded);
    ck_assert_msg(ranges_bytes(&uploaded) < MAX(range.end - range.start, FEW_VALUES_BYTES),
                  "the device is fed data that host code has made; give it the input as it is");
}

// A call that fails at some odd size leaves no result, and has a finding of its own to say why.
static bool fails_only_at_this_size(void)
{
    const Scenario *first = &g_array_index(scene.replay->scenarios, Scenario, 0);
    if (scene.scenario == first ||
        scene.scenario[-1].record->scenario.exercise != scene.scenario->record->scenario.exercise)
        return false;
    bool has_failed = false;
    FOR_EACH_STEP (step, scene.replay, RECORD_STRAY) {
        has_failed |= step->record->stray.op == 0 && scene_holds(step->node);
    }
    FOR_EACH_STEP (step, scene.replay, RECORD_FAILURE) {
        has_failed |= step->record->failure.op == 0 && scene_holds(step->node);
    }
    return has_failed;
}

// Missing bytes are left to the test of the output, which can say which they are.
void expect_computed_on_device(const char *output, const char *input)
{
    if (fails_only_at_this_size() && students_work().count == 0)
        return;
    if (students_work().count == 0)
        expect_no_failed_call();
    ck_assert_msg(students_work().count > 0, "your function gives the device no work yet");
    Ops work = all_work();
    expect_no_results_from_host(work, output);
    expect_no_uploaded_results(work, output);
    const Flow *flows = trace_flows(work, scene_buffer(input));
    bool reaches = false;
    for (size_t i = 0; i < work.count; i++)
        reaches |= flows[i].computed && ranges_touch(&flows[i].writes, scene_buffer(output));
    ck_assert_msg(reaches || fails_only_at_this_size(), "nothing that a kernel computes from %s reaches %s",
                  input, output);
}

void expect_only_buffers(Ops ops, const char *const *buffers)
{
    RangeSet allowed = {0};
    for (; *buffers != NULL; buffers++)
        ranges_add(&allowed, scene_buffer(*buffers).start, scene_buffer(*buffers).end);
    ranges_normalize(&allowed);
    allowed = scene_keep(allowed);
    for (size_t i = 0; i < ops.count; i++) {
        RangeSet written = scene_footprint(ops.ids[i], true),
                 outside = scene_keep(ranges_difference(&written, &allowed));
        if (outside.count > 0)
            ck_abort_msg("%s writes %s, and must use only the buffers that it is given", op_text(ops.ids[i]),
                         words_buffer(scene.words, outside.items[0].start,
                                      order_op(scene.replay->order, ops.ids[i])->start, ops.ids[i]));
    }
}
