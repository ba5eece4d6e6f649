// A timeline's arrows. Event records, waits and host code are not drawn, so an arrow stands for a whole path
// in the order graph, and is explained by that path's most telling edge.
#include "judge/timeline/drawing.h"

enum { MAX_SOURCES = 128 };

// An item that a node waits for, with nothing drawn in between.
typedef struct {
    guint item;
    const Edge *reason;
    bool is_promised;
} Source;

static int weight(const Edge *edge)
{
    static const int by_rule[] = {
        [RULE_STREAM] = 1,  [RULE_SUBMIT] = 2, [RULE_GRAPH] = 3,    [RULE_BARRIER] = 4,
        [RULE_THREADS] = 5, [RULE_EVENT] = 5,  [RULE_HOST_WAIT] = 6};
    return edge == NULL ? -1 : by_rule[edge->rule];
}

static guint row_of(const Drawing *drawing, guint item)
{
    return timeline_item(drawing->timeline, item)->row;
}

static bool precedes(const Drawing *drawing, guint a, guint b)
{
    return clocks_before(drawing->replay->order->likely, g_array_index(drawing->item_nodes, NodeId, a),
                         g_array_index(drawing->item_nodes, NodeId, b));
}

// Of two in one row, the later stands for both. Of two paths from one item, the plainer explains it.
static void add_source(const Drawing *drawing, GArray *sources, Source source)
{
    FOR_EACH (Source, known, sources) {
        if (row_of(drawing, known->item) != row_of(drawing, source.item))
            continue;
        if (known->item == source.item ? weight(source.reason) < weight(known->reason)
                                       : precedes(drawing, known->item, source.item)) {
            *known = source;
            return;
        }
        if (precedes(drawing, source.item, known->item))
            return;
    }
    if (sources->len < MAX_SOURCES)
        g_array_append_val(sources, source);
}

static GArray *sources_of(const Drawing *drawing, GArray *const *known, NodeId node)
{
    GArray *sources = g_array_new(FALSE, FALSE, sizeof(Source));
    FOR_EACH_EDGE_INTO (edge, drawing->replay->order->graph, node) {
        if (edge->strength > STRENGTH_LIKELY || !drawing_holds(drawing, edge->from))
            continue;
        bool is_promised = edge->strength == STRENGTH_PROMISED;
        const GArray *earlier = known[edge->from - drawing->first];
        if (drawing_item_at(drawing, edge->from) != NO_ITEM)
            add_source(drawing, sources, (Source){drawing_item_at(drawing, edge->from), edge, is_promised});
        for (guint i = 0; earlier != NULL && i < earlier->len; i++) {
            Source source = g_array_index(earlier, Source, i);
            source.reason = weight(edge) >= weight(source.reason) ? edge : source.reason;
            source.is_promised &= is_promised;
            add_source(drawing, sources, source);
        }
    }
    return sources;
}

static const char *explain_event(const Drawing *drawing, const Edge *edge)
{
    Words *words = drawing->words;
    const Record *record = replay_op_at(drawing->replay, edge->from);
    return words_format(words, "%s waits for %s, as recorded by %s",
                        words_naming(words, "cudaStreamWaitEvent", (Place){edge->to, edge->site}),
                        words_event(words, record->op.event),
                        words_naming(words, "cudaEventRecord", (Place){edge->from, record->site}));
}

static const char *explain(const Drawing *drawing, Source source)
{
    Words *words = drawing->words;
    const Edge *edge = source.reason;
    switch (edge->rule) {
    case RULE_STREAM: return "a stream runs its work in order";
    case RULE_SUBMIT: return "the host issues it only after that";
    case RULE_GRAPH: return "the graph puts it first";
    case RULE_EVENT: return explain_event(drawing, edge);
    case RULE_BARRIER:
        return words_format(words, "%s is a barrier: it uses the default stream, or cudaMemcpyPeer",
                            words_naming(words, "the call", (Place){edge->to, edge->site}));
    case RULE_HOST_WAIT:
        return source.is_promised ? "the call returns only when that is done"
                                  : "today's drivers wait here, though CUDA does not promise it";
    case RULE_THREADS: return "one host thread waits for the other";
    default: return "a host thread runs its lines in order";
    }
}

// What the item before it in its row has waited for needs no second arrow.
static void add_arrows(Drawing *drawing, guint item, const GArray *sources)
{
    guint previous = NO_ITEM;
    FOR_EACH (const Source, source, sources)
        if (row_of(drawing, source->item) == row_of(drawing, item))
            previous = source->item;
    FOR_EACH (const Source, source, sources) {
        if (previous != NO_ITEM && source->item != previous && precedes(drawing, source->item, previous))
            continue;
        ArrowKind kind = source->item == previous ? ARROW_IN_ROW
                         : source->is_promised    ? ARROW_PROMISED
                                                  : ARROW_LIKELY;
        TimelineArrow arrow = {kind, source->item, item, drawing_keep(drawing, explain(drawing, *source))};
        g_array_append_val(drawing->timeline->arrows, arrow);
    }
}

void drawing_find_arrows(Drawing *drawing)
{
    g_autofree GArray **known =
        g_new0(GArray *, drawing->end - drawing->first); // for nodes that are not drawn
    for (guint i = 0; i < drawing->nodes->len; i++) {
        NodeId node = g_array_index(drawing->nodes, NodeId, i);
        guint item = drawing_item_at(drawing, node);
        g_autoptr(GArray) sources = sources_of(drawing, known, node);
        if (item == NO_ITEM)
            known[node - drawing->first] = g_steal_pointer(&sources);
        else if (g_array_index(drawing->item_nodes, NodeId, item) == node)
            add_arrows(drawing, item, sources);
    }
    for (NodeId node = drawing->first; node < drawing->end; node++)
        g_clear_pointer(&known[node - drawing->first], g_array_unref);
}
