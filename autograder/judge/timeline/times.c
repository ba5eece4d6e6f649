// A timeline's times: the GPU's own if it took them, or else the model's.
#include "judge/timeline/drawing.h"

enum { LONGEST_PAUSE_NS = 4000 };

static const Record *work_at(const Drawing *drawing, NodeId id)
{
    const Node *node = graph_node(drawing->replay->order->graph, id);
    const Record *op = node->kind == NODE_OP ? replay_op(drawing->replay, node->op) : NULL;
    return op != NULL && op_is_work(op->op.kind) ? op : NULL;
}

static guint count_busy_streams(const Drawing *drawing)
{
    g_autoptr(GHashTable) streams = g_hash_table_new(NULL, NULL);
    for (NodeId node = drawing->first; node < drawing->end; node++)
        if (work_at(drawing, node) != NULL)
            g_hash_table_add(streams, GUINT_TO_POINTER(work_at(drawing, node)->op.stream));
    return g_hash_table_size(streams);
}

static gint compare_starts(gconstpointer a, gconstpointer b)
{
    uint64_t left = (*(Interval *const *)a)->start_ns, right = (*(Interval *const *)b)->start_ns;
    return (left > right) - (left < right);
}

// While the GPU has nothing to do, it waits for a host that the kit has slowed down.
static void cut_pauses(GPtrArray *intervals)
{
    g_ptr_array_sort(intervals, compare_starts);
    uint64_t cut_ns = 0, busy_until_ns = 0;
    for (guint i = 0; i < intervals->len; i++) {
        Interval *interval = intervals->pdata[i];
        uint64_t kept_until_ns = i == 0 ? 0 : busy_until_ns + LONGEST_PAUSE_NS;
        cut_ns += interval->start_ns - MIN(interval->start_ns, kept_until_ns);
        busy_until_ns = MAX(busy_until_ns, interval->end_ns);
        interval->start_ns -= cut_ns;
        interval->end_ns -= cut_ns;
    }
}

// NULL unless all of the work has its times.
static Interval *measured_times(const Drawing *drawing)
{
    const Replay *replay = drawing->replay;
    g_autofree Interval *times = g_new0(Interval, trace_count(replay->trace, RECORD_OP) + 1);
    FOR_EACH_STEP (step, replay, RECORD_TIMES) {
        uint64_t end_ns = step->record->times.end_ns;
        times[step->record->times.op] = (Interval){MIN(step->record->times.start_ns, end_ns), end_ns};
    }
    g_autoptr(GPtrArray) intervals = g_ptr_array_new();
    for (NodeId node = drawing->first; node < drawing->end; node++) {
        Interval *interval = &times[graph_node(replay->order->graph, node)->op];
        if (work_at(drawing, node) != NULL && interval->end_ns == 0)
            return NULL;
        if (work_at(drawing, node) != NULL)
            g_ptr_array_add(intervals, interval);
    }
    cut_pauses(intervals);
    return g_steal_pointer(&times);
}

// All but work ends as soon as what it follows has.
static void spread_measured_times(Drawing *drawing)
{
    const Graph *graph = drawing->replay->order->graph;
    for (guint i = 0; i < drawing->nodes->len; i++) {
        NodeId node = g_array_index(drawing->nodes, NodeId, i);
        uint64_t ready_ns = 0;
        FOR_EACH_EDGE_INTO (edge, graph, node) {
            if (edge->strength <= STRENGTH_LIKELY && drawing_holds(drawing, edge->from))
                ready_ns = MAX(ready_ns, drawing->node_ends[edge->from - drawing->first]);
        }
        if (graph_node(graph, node)->kind == NODE_OP) {
            Interval *interval = &drawing->op_times[graph_node(graph, node)->op];
            interval->start_ns = MAX(interval->start_ns, ready_ns);
            ready_ns = interval->end_ns = MAX(interval->end_ns, interval->start_ns);
        }
        drawing->node_ends[node - drawing->first] = ready_ns;
    }
}

void drawing_find_times(Drawing *drawing)
{
    Timeline *timeline = drawing->timeline;
    const Trace *trace = drawing->replay->trace;
    const Record *backend = trace_last(trace, RECORD_BACKEND);
    bool was_timed = backend != NULL && backend->backend.is_gpu && trace_count(trace, RECORD_TIMES) > 0;
    // Taking a time blocks one of the card's work queues, and the gate needs one too.
    if (was_timed && count_busy_streams(drawing) >= MODEL_WORK_QUEUES)
        g_ptr_array_add(timeline->notes,
                        "With 8 or more busy streams, measuring would itself change what overlaps.");
    else if (was_timed)
        drawing->op_times = measured_times(drawing);

    timeline->is_measured = drawing->op_times != NULL;
    // A lab's inputs are tiny. Issuing the work would take longer than the work, and hide all overlap.
    bool issuing_is_free = timeline->is_measured || timeline->exercise != 0;
    if (timeline->is_measured)
        spread_measured_times(drawing);
    else
        drawing->op_times = model_run(drawing->replay, (ModelRequest){drawing->first, drawing->end,
                                                                      issuing_is_free, drawing->node_ends});
    timeline->basis = timeline->is_measured
                          ? drawing_keep(drawing, words_format(drawing->words, "Measured on the %s",
                                                               trace_name(trace, backend)))
                          : "Modelled for an H100, not measured";
    g_ptr_array_add(timeline->notes, issuing_is_free ? "The host's own time is left out."
                                                     : "The time of the host's own code is left out.");
}
