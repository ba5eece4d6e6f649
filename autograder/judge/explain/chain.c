// Tells a path in the order graph as a chain of source lines.
#include "judge/explain/overlap.h"

bool overlap_is_possible(const Replay *replay, NodeId a, NodeId b)
{
    return !clocks_before(replay->order->likely, a, b) && !clocks_before(replay->order->likely, b, a);
}

static const Record *record_at(const Replay *replay, NodeId node)
{
    OpId op = replay_op_of(replay, node);
    return op != 0 ? replay_op(replay, op) : replay->records->pdata[node];
}

// A barrier's edge leads into the operation that is the barrier, or out of it.
static NodeId barrier_of(const Replay *replay, const Edge *edge)
{
    return record_at(replay, edge->to)->site == edge->site ? edge->to : edge->from;
}

static bool is_peer_barrier(const Replay *replay, const Edge *edge)
{
    return record_at(replay, barrier_of(replay, edge))->op.barrier_devices != 0;
}

// Is the next edge taken just because this node is the last in its stream so far?
static bool is_passed_through(const Replay *replay, const Edge *next)
{
    if (next == NULL || next->rule != RULE_HOST_WAIT)
        return next != NULL && next->rule == RULE_STREAM;
    return record_at(replay, next->to)->kind != RECORD_WAIT ||
           record_at(replay, next->to)->wait.target != WAIT_FOR_EVENT;
}

// How the edge's end comes to follow the link before it. NULL for an edge that needs no telling.
static const char *link_text(Words *words, const Edge *edge, const Edge *next)
{
    const Replay *replay = words->replay;
    const char *call = words_call(words, edge->to);
    switch (edge->rule) {
    case RULE_STREAM:
        return is_passed_through(replay, next)
                   ? NULL
                   : words_format(words, "%s follows it in the same stream", call);
    case RULE_EVENT: return words_format(words, "%s waits for that event", call);
    case RULE_BARRIER:
        return words_format(words, "%s waits for it, %s", call,
                            is_peer_barrier(replay, edge) ? "since cudaMemcpyPeer is a barrier"
                                                          : "through the default stream's barrier");
    case RULE_GRAPH:
        return next != NULL && !op_is_work(record_at(replay, edge->to)->op.kind)
                   ? NULL
                   : words_format(words, "%s follows it in the graph", call);
    case RULE_HOST_WAIT:
        return words_format(words, "%s waits for it%s", call,
                            edge->strength == STRENGTH_LIKELY ? " on today's drivers" : "");
    case RULE_SUBMIT: return words_format(words, "%s is issued only after that", call);
    case RULE_THREADS:
        return edge->site == 0 ? NULL : "this thread waits for that one"; // a thread's start has no line
    default: return NULL;
    }
}

// A thread that waits for another is the likeliest mistake, then a wait by the host, a barrier and an event.
static int suspicion(const Edge *edge, SiteId culprit)
{
    static const int by_rule[] = {
        [RULE_EVENT] = 1, [RULE_BARRIER] = 2, [RULE_HOST_WAIT] = 3, [RULE_THREADS] = 4};
    return by_rule[edge->rule] > 0 && culprit != 0 && edge->site == culprit ? by_rule[edge->rule] + 4
                                                                            : by_rule[edge->rule];
}

static const char *repair_barrier(Words *words, const Edge *edge)
{
    const char *line = words_line(words, edge->site);
    if (is_peer_barrier(words->replay, edge))
        return words_format(
            words,
            "cudaMemcpyPeer is a barrier for every stream of its devices: use cudaMemcpyPeerAsync at %s",
            line);
    if (words_is_callers(words, barrier_of(words->replay, edge), edge->site))
        return "the caller uses the default stream, which is a barrier for every blocking stream: use a "
               "non-blocking one";
    return words_format(words,
                        "%s uses the default stream, which waits for every blocking stream and holds them "
                        "all back: name a stream there",
                        line);
}

// For a chain with no wait in it.
static const char *repair_sequence(const Replay *replay, NodeId a, NodeId b)
{
    const Record *first = record_at(replay, a), *second = record_at(replay, b);
    if (first->op.graph_launch != 0 && first->op.graph_launch == second->op.graph_launch)
        return "give each node only the dependencies that its data needs; in a capture, use two streams and "
               "fork before either starts";
    if (trace_get(replay->trace, RECORD_STREAM, first->op.stream)->stream.type == STREAM_LEGACY)
        return "a call that names no stream goes into the default one, and work in one stream never "
               "overlaps: give each a stream";
    return "work in one stream never overlaps: put the two in different streams, and order only what shares "
           "data";
}

static const char *repair_wait(Words *words, const Edge *edge)
{
    const char *line = words_line(words, edge->site), *call = words_call(words, edge->to);
    if (edge->rule == RULE_EVENT)
        return words_format(
            words, "%s waits for more than it needs: record the event earlier, or wait for it later", line);
    if (edge->rule == RULE_BARRIER)
        return repair_barrier(words, edge);
    if (edge->rule == RULE_THREADS)
        return words_format(words,
                            "%s waits for another thread: start all threads before joining any, and hold no "
                            "lock across a blocking call",
                            line);
    if (edge->strength == STRENGTH_LIKELY && g_str_has_prefix(call, "cudaMemcpy"))
        return words_format(
            words, "a copy to or from ordinary host memory can block the host: use pinned memory at %s",
            line);
    if (g_str_has_prefix(call, "cudaMemcpy") && !g_str_has_suffix(call, "Async"))
        return words_format(words,
                            "%s blocks the host: use its Async form at %s, with a stream and pinned memory",
                            call, line);
    if (edge->strength == STRENGTH_LIKELY)
        return words_format(words, "%s can wait for the whole device: move %s past the work", call, line);
    return words_format(
        words, "the host stops at %s: wait later or for less, or let a stream wait for an event instead",
        line);
}

Finding *overlap_describe(Words *words, NodeId a, NodeId b, SiteId culprit, const char *message)
{
    const Replay *replay = words->replay;
    bool is_promised = culprit == 0 && clocks_before(replay->order->promised, a, b);
    g_autoptr(GArray) path =
        graph_path(replay->order->graph, a, b, is_promised ? STRENGTH_PROMISED : STRENGTH_LIKELY);
    Finding *finding = finding_new(FINDING_LOST_OVERLAP, "%s", message);
    words_locate(words, finding, a, record_at(replay, a)->site,
                 words_format(words, "%s comes first", words_call(words, a)));
    const Edge *suspect = NULL;
    for (guint i = 0; i < path->len; i++) {
        const Edge *edge = &g_array_index(path, Edge, i);
        const char *text = link_text(words, edge, i + 1 < path->len ? edge + 1 : NULL);
        if (text == NULL)
            continue;
        words_locate(words, finding, edge->to, record_at(replay, edge->to)->site, text);
        if (suspicion(edge, culprit) > (suspect == NULL ? 0 : suspicion(suspect, culprit)))
            suspect = edge;
        if (suspect == NULL || suspect == edge)
            finding->headline =
                finding->locations->len -
                (edge->rule == RULE_BARRIER && barrier_of(replay, edge) == edge->from ? 2 : 1);
    }
    if (culprit != 0 && (suspect == NULL || suspect->site != culprit) &&
        culprit <= trace_count(replay->trace, RECORD_SITE))
        words_locate(words, finding, b, culprit, NULL);
    finding_help(finding, "%s",
                 suspect != NULL ? repair_wait(words, suspect) : repair_sequence(replay, a, b));
    return finding;
}
