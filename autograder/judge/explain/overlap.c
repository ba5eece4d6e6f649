// Tries each waiting line in turn: removes its edges, puts back what the data needs, and looks for freed
// work.
#include "judge/explain/overlap.h"

#include "judge/analysis/conflicts.h"

// An operation is compared with this many before it. Work further apart could hardly overlap anyway.
enum { WINDOW = 64 };
typedef uint64_t WindowSet; // bit n is the operation n + 1 places before

#define ALL_LINES UINT32_MAX

typedef struct {
    NodeId from;
    NodeId to;
} Need;

typedef struct {
    const Replay *replay;
    GArray *needs;
    GArray *work;       // NodeId of what ought to be free to overlap
    WindowSet *held_by; // for each of those: the ones in other streams that it follows
    GHashTable *timed;  // nodes of the records and waits that serve to take a time
    SiteId site;        // the line on trial, or ALL_LINES
} Trial;

static StreamId stream_of(const Replay *replay, NodeId node)
{
    return replay_op(replay, replay_op_of(replay, node))->op.stream;
}

static uint32_t device_of(const Replay *replay, NodeId node)
{
    return trace_get(replay->trace, RECORD_STREAM, stream_of(replay, node))->stream.device;
}

static bool is_legacy(const Replay *replay, StreamId stream)
{
    return trace_get(replay->trace, RECORD_STREAM, stream)->stream.type == STREAM_LEGACY;
}

static bool is_wait(const Edge *edge)
{
    return edge->strength <= STRENGTH_LIKELY &&
           (edge->rule == RULE_HOST_WAIT || edge->rule == RULE_EVENT || edge->rule == RULE_BARRIER);
}

// A timing event in the default stream is there to cover the work before it.
static bool is_on_trial(const Edge *edge, void *context)
{
    const Trial *trial = context;
    // Two lines that both use the default stream would part if each named its own.
    bool in_legacy = edge->rule == RULE_STREAM && trial->site == ALL_LINES &&
                     is_legacy(trial->replay, stream_of(trial->replay, edge->to));
    return (edge->site == trial->site || trial->site == ALL_LINES) && (is_wait(edge) || in_legacy) &&
           !g_hash_table_contains(trial->timed, GUINT_TO_POINTER(edge->to));
}

static void add_need(const Access *earlier, const Access *later, void *context)
{
    Trial *trial = context;
    if (later->mode != ACCESS_WAITING_FREE) // nothing says that it must be freed just there
        g_array_append_val(trial->needs, ((Need){earlier->node, later->node}));
}

// Copies and memsets in the default stream are set-up and clean-up, which nobody expects to overlap.
static bool should_overlap(const Replay *replay, const Record *op)
{
    return op->op.kind == OP_KERNEL ||
           (!is_legacy(replay, op->op.stream) && (op->op.kind == OP_COPY || op->op.kind == OP_MEMSET));
}

// Of `waits`, sorted by node, the last that lies between the need's two ends. 0 if none does.
static NodeId last_wait_between(const Trial *trial, const GArray *waits, Need need)
{
    Clocks *likely = trial->replay->order->likely;
    guint low = 0;
    for (guint high = waits->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(waits, NodeId, middle) <= need.to)
            low = middle + 1;
        else
            high = middle;
    }
    while (low-- > 0 && g_array_index(waits, NodeId, low) > replay_position(trial->replay, need.from)) {
        NodeId wait = g_array_index(waits, NodeId, low);
        if (clocks_before(likely, need.from, wait) && clocks_before(likely, wait, need.to))
            return wait;
    }
    return 0;
}

static void keep_edge(GHashTable *kept, NodeId from, NodeId wait)
{
    GArray *covered = g_hash_table_lookup(kept, GUINT_TO_POINTER(wait));
    if (covered == NULL)
        g_hash_table_insert(kept, GUINT_TO_POINTER(wait),
                            covered = g_array_new(FALSE, FALSE, sizeof(NodeId)));
    if (covered->len == 0 || g_array_index(covered, NodeId, covered->len - 1) != from)
        g_array_append_val(covered, from);
}

static bool waits_for_device(const Replay *replay, const Record *wait)
{
    return wait->wait.target == WAIT_FOR_DEVICE ||
           (wait->wait.target == WAIT_FOR_STREAM && is_legacy(replay, wait->wait.id));
}

static void keep_swept(const Trial *trial, GHashTable *swept, const Step *wait, GHashTable *kept)
{
    GHashTableIter items;
    g_hash_table_iter_init(&items, swept);
    for (gpointer key, item; g_hash_table_iter_next(&items, &key, &item);) {
        if (GPOINTER_TO_SIZE(key) >> 32 == wait->record->site &&
            clocks_before(trial->replay->order->likely, GPOINTER_TO_UINT(item), wait->node)) {
            keep_edge(kept, GPOINTER_TO_UINT(item), wait->node);
            g_hash_table_iter_remove(&items);
        }
    }
}

// A wait for a whole device has no edges from what its line has waited for before. If it serves to take a
// time, it must cover that work too when the earlier waits are gone.
static void keep_timed_sweeps(const Trial *trial, GHashTable *kept)
{
    const Replay *replay = trial->replay;
    g_autoptr(GHashTable) swept = g_hash_table_new(NULL, NULL); // line and stream -> its last item
    FOR_EACH_STEP (step, replay, RECORD_WAIT) {
        SiteId site = step->record->site;
        if (!waits_for_device(replay, step->record) || (trial->site != ALL_LINES && site != trial->site))
            continue;
        FOR_EACH_EDGE_INTO (edge, replay->order->graph, step->node) {
            if (is_wait(edge))
                g_hash_table_insert(swept,
                                    GSIZE_TO_POINTER((gsize)site << 32 | stream_of(replay, edge->from)),
                                    GUINT_TO_POINTER(edge->from));
        }
        if (g_hash_table_contains(trial->timed, GUINT_TO_POINTER(step->node)))
            keep_swept(trial, swept, step, kept);
    }
}

// The edges that the line's waits must keep: wait -> GArray of what it still covers.
static GHashTable *needed_edges(Trial *trial, const GArray *waits)
{
    g_autoptr(Clocks) without =
        clocks_new(trial->replay->order->graph, (EdgeChoice){STRENGTH_LIKELY, is_on_trial, trial});
    GHashTable *kept = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < trial->needs->len; i++) {
        Need need = g_array_index(trial->needs, Need, i);
        NodeId wait = clocks_before(without, need.from, need.to) ? 0 : last_wait_between(trial, waits, need);
        if (wait != 0)
            keep_edge(kept, need.from, wait);
    }
    keep_timed_sweeps(trial, kept);
    return kept;
}

static SiteId line_of(const Replay *replay, NodeId node)
{
    return replay_op(replay, replay_op_of(replay, node))->site;
}

static NodeId work_at(const Trial *trial, guint index)
{
    return g_array_index(trial->work, NodeId, index);
}

// A wait that only keeps a pipeline from running too far ahead leaves a later round of the same line to
// overlap.
static bool is_throttled(const Trial *trial, guint first, guint second)
{
    for (guint i = first + 1; i < second; i++)
        if (line_of(trial->replay, work_at(trial, i)) == line_of(trial->replay, work_at(trial, first)) &&
            overlap_is_possible(trial->replay, work_at(trial, i), work_at(trial, second)))
            return true;
    return false;
}

// Is it a loss worth a note that these two cannot overlap?
static bool is_loss(const Trial *trial, guint first, guint second)
{
    const Replay *replay = trial->replay;
    NodeId a = work_at(trial, first), b = work_at(trial, second);
    bool same_line = line_of(replay, a) == line_of(replay, b);
    // Kernels in the default stream that the host then waits for are set-up, or a serial run to compare with,
    // unless one line gives them to one device after another.
    bool is_meant_to_overlap = !is_legacy(replay, stream_of(replay, a)) ||
                               trial->site == line_of(replay, a) ||
                               (same_line && device_of(replay, a) != device_of(replay, b));
    return (trial->site == ALL_LINES ? same_line : is_meant_to_overlap) &&
           !is_throttled(trial, first, second);
}

static WindowSet *find_holders(const Trial *trial)
{
    WindowSet *held_by = g_new0(WindowSet, trial->work->len);
    StreamId streams[WINDOW] = {0};
    for (guint second = 0; second < trial->work->len; second++) {
        StreamId stream = stream_of(trial->replay, work_at(trial, second));
        for (guint first = second - MIN(second, WINDOW); first < second; first++)
            if (streams[first % WINDOW] != stream &&
                clocks_before(trial->replay->order->likely, work_at(trial, first), work_at(trial, second)))
                held_by[second] |= (WindowSet)1 << (second - 1 - first);
        streams[second % WINDOW] = stream;
    }
    return held_by;
}

// Returns how many operations the narrowed line would free, and the first pair.
static uint64_t count_freed(Trial *trial, const GArray *waits, Need *pair)
{
    g_autoptr(GHashTable) kept = needed_edges(trial, waits);
    g_autoptr(Clocks) narrowed =
        clocks_new(trial->replay->order->graph, (EdgeChoice){STRENGTH_LIKELY, is_on_trial, trial, kept});
    uint64_t freed = 0;
    for (guint second = 0; second < trial->work->len; second++) {
        for (WindowSet left = trial->held_by[second]; left != 0; left &= left - 1) {
            guint first = second - 1 - __builtin_ctzll(left);
            if (!clocks_before(narrowed, work_at(trial, first), work_at(trial, second)) &&
                is_loss(trial, first, second)) {
                *pair = freed++ == 0 ? (Need){work_at(trial, first), work_at(trial, second)} : *pair;
                break;
            }
        }
    }
    return freed;
}

static void add_wait(GArray *waits, NodeId node)
{
    if (waits->len == 0 || g_array_index(waits, NodeId, waits->len - 1) != node)
        g_array_append_val(waits, node);
}

// Line -> the nodes where it waits, in order. Only a wait with work before and after it can be at fault.
static GTree *waits_by_line(const Trial *trial, GCompareDataFunc compare, GArray *all)
{
    const Graph *graph = trial->replay->order->graph;
    GTree *lines = g_tree_new_full(compare, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (EdgeId id = 1; id < graph->edges->len; id++) {
        const Edge *edge = graph_edge(graph, id);
        if (!is_wait(edge) || edge->site == 0)
            continue;
        GArray *waits = g_tree_lookup(lines, GUINT_TO_POINTER(edge->site));
        if (waits == NULL && edge->to <= g_array_index(trial->work, NodeId, trial->work->len - 1))
            g_tree_insert(lines, GUINT_TO_POINTER(edge->site),
                          waits = g_array_new(FALSE, FALSE, sizeof(NodeId)));
        if (waits != NULL)
            add_wait(waits, edge->to);
        add_wait(all, edge->to);
    }
    return lines;
}

static gint compare_sites(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer context)
{
    return (a > b) - (a < b);
}

typedef struct {
    Trial *trial;
    Words *words;
    GPtrArray *findings;
} Court;

static void mention_other_waits(const Court *court, Finding *finding, Need pair)
{
    const Graph *graph = court->words->replay->order->graph;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) lines = g_string_new(NULL);
    for (NodeId node = pair.from + 1; node <= pair.to; node++) {
        FOR_EACH_EDGE_INTO (edge, graph, node) {
            if (is_on_trial(edge, court->trial) && edge->site != 0 &&
                g_hash_table_add(seen, GUINT_TO_POINTER(edge->site))) {
                words_locate(court->words, finding, node, edge->site, NULL);
                g_string_append_printf(lines, "%s%s", lines->len > 0 ? ", " : "",
                                       words_line(court->words, edge->site));
            }
        }
    }
    finding_note(finding, "changing one line is not enough; these wait between the two: %s", lines->str);
}

static gboolean try_line(gpointer site, gpointer waits, gpointer context)
{
    const Court *court = context;
    Words *words = court->words;
    court->trial->site = GPOINTER_TO_UINT(site);
    Need pair;
    uint64_t freed = count_freed(court->trial, waits, &pair);
    if (freed > 0) {
        const char *message = words_format(
            words, "this line keeps %s in %s from overlapping %s in %s, though they share no data",
            words_actor(words, pair.to), words_stream(words, stream_of(words->replay, pair.to)),
            words_actor(words, pair.from), words_stream(words, stream_of(words->replay, pair.from)));
        Finding *finding = overlap_describe(words, pair.from, pair.to, court->trial->site, message);
        finding->count = freed;
        if (court->trial->site == ALL_LINES)
            mention_other_waits(court, finding, pair);
        words_file(words, court->findings, finding, pair.to);
    }
    return FALSE;
}

static bool spans_streams(const Trial *trial)
{
    for (guint i = 1; i < trial->work->len; i++)
        if (stream_of(trial->replay, g_array_index(trial->work, NodeId, i)) !=
            stream_of(trial->replay, g_array_index(trial->work, NodeId, 0)))
            return true;
    return false;
}

// The thread's waits since it last submitted work.
static void add_clocked_waits(Trial *trial, NodeId clock)
{
    const Graph *graph = trial->replay->order->graph;
    NodeId node = clock;
    while (node != 0 && graph_node(graph, node)->op == 0 &&
           g_hash_table_add(trial->timed, GUINT_TO_POINTER(node)))
        node = graph_previous(graph, node);
}

static void add_timing_needs(Trial *trial)
{
    FOR_EACH_STEP (step, trial->replay, RECORD_CLOCK) {
        add_clocked_waits(trial, step->node);
    }
    FOR_EACH_STEP (step, trial->replay, RECORD_ELAPSED) {
        for (int i = 0; i < 2; i++) {
            NodeId record = order_op(trial->replay->order, step->bound[i])->end;
            g_hash_table_add(trial->timed, GUINT_TO_POINTER(record));
            g_array_append_val(trial->needs, ((Need){record, step->node}));
        }
    }
}

void overlap_report(Words *words, GPtrArray *findings)
{
    const Replay *replay = words->replay;
    g_autoptr(GArray) needs = g_array_new(FALSE, FALSE, sizeof(Need));
    g_autoptr(GArray) work = g_array_new(FALSE, FALSE, sizeof(NodeId));
    g_autoptr(GHashTable) timed = g_hash_table_new(NULL, NULL);
    Trial trial = {replay, needs, work, .timed = timed};
    FOR_EACH_STEP (step, replay, RECORD_OP) {
        if (should_overlap(replay, step->record))
            g_array_append_val(work, step->node);
    }
    if (!spans_streams(&trial))
        return;
    g_autoptr(GArray) all_waits = g_array_new(FALSE, FALSE, sizeof(NodeId));
    g_autoptr(GTree) lines = waits_by_line(&trial, compare_sites, all_waits);
    if (g_tree_nnodes(lines) == 0)
        return;
    g_autofree WindowSet *held_by = trial.held_by = find_holders(&trial);
    conflicts_visit(replay, add_need, &trial);
    add_timing_needs(&trial);
    Court court = {&trial, words, findings};
    guint before = findings->len;
    g_tree_foreach(lines, try_line, &court);
    if (findings->len == before && g_tree_nnodes(lines) > 1) // two waits in one loop may each hide the other
        try_line(GUINT_TO_POINTER(ALL_LINES), all_waits, &court);
}
