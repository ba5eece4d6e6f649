// Tells a path in the order graph as a chain of source lines.
#include "analysis/overlap.h"

bool overlap_is_possible(const Replay *replay, NodeId a, NodeId b)
{
    return !clocks_before(replay->order->likely, a, b) && !clocks_before(replay->order->likely, b, a);
}

static bool is_awaited_event(const Replay *replay, const Edge *wait)
{
    const Record *record = replay->records->pdata[wait->to];
    return wait->rule == RULE_HOST_WAIT && record->kind == RECORD_WAIT &&
           record->wait.target == WAIT_FOR_EVENT;
}

// How the edge's end comes to follow the link before it. NULL for an edge that needs no telling.
static const char *link_text(Words *words, const Edge *edge, const Edge *next)
{
    const char *call = words_call(words, edge->to);
    switch (edge->rule) {
    case RULE_STREAM:
        return next != NULL && (next->rule == RULE_STREAM || next->rule == RULE_HOST_WAIT) &&
                       !is_awaited_event(words->replay, next)
                   ? NULL
                   : words_format(words, "%s follows it in the same stream", call);
    case RULE_EVENT: return words_format(words, "%s waits for that event", call);
    case RULE_BARRIER:
        return words_format(words, "%s waits for it, through the default stream's barrier", call);
    case RULE_GRAPH:
        return next != NULL && next->rule == RULE_GRAPH
                   ? NULL
                   : words_format(words, "%s follows it in the graph", call);
    case RULE_HOST_WAIT:
        return words_format(words,
                            edge->strength == STRENGTH_LIKELY ? "%s waits for it on today's drivers"
                                                              : "%s waits for it",
                            call);
    case RULE_SUBMIT: return words_format(words, "%s is issued only after that", call);
    case RULE_THREADS: return "this thread waits for that one";
    default: return NULL;
    }
}

// A wait by the host is the likeliest mistake, then a barrier, then an event.
static int suspicion(const Edge *edge, SiteId culprit)
{
    int by_rule = edge->rule == RULE_HOST_WAIT ? 3
                  : edge->rule == RULE_BARRIER ? 2
                                               : edge->rule == RULE_EVENT;
    return by_rule > 0 && culprit != 0 && edge->site == culprit ? by_rule + 3 : by_rule;
}

static const char *repair(Words *words, const Edge *edge)
{
    if (edge == NULL)
        return "work in one stream never overlaps: put the two in different streams, and order only what "
               "shares data, with events";
    const char *line = words_line(words, edge->site), *call = words_call(words, edge->to);
    if (edge->rule == RULE_EVENT)
        return words_format(
            words, "%s waits for more than it needs: record the event earlier, or wait for it later", line);
    if (edge->rule == RULE_BARRIER)
        return words_format(words,
                            "%s uses the default stream, which waits for every blocking stream and holds "
                            "them all back: name a stream there",
                            line);
    if (edge->strength == STRENGTH_LIKELY && g_str_has_prefix(call, "cudaMemcpy"))
        return words_format(
            words, "a copy to or from ordinary host memory can block the host: use pinned memory at %s",
            line);
    if (edge->strength == STRENGTH_LIKELY)
        return words_format(words, "%s can wait for the whole device: move %s past the work", call, line);
    return words_format(
        words, "the host stops at %s: wait later or for less, or let a stream wait for an event instead",
        line);
}

static SiteId site_of(const Replay *replay, NodeId node)
{
    OpId op = replay_op_of(replay, node);
    return (op != 0 ? replay_op(replay, op) : (const Record *)replay->records->pdata[node])->site;
}

Finding *overlap_describe(Words *words, NodeId a, NodeId b, SiteId culprit, const char *message)
{
    const Replay *replay = words->replay;
    g_autoptr(GArray) path = graph_path(replay->order->graph, a, b, STRENGTH_LIKELY);
    Finding *finding = finding_new(FINDING_LOST_OVERLAP, "%s", message);
    words_locate(words, finding, a, site_of(replay, a),
                 words_format(words, "%s comes first", words_call(words, a)));
    const Edge *suspect = NULL;
    for (guint i = 0; i < path->len; i++) {
        const Edge *edge = &g_array_index(path, Edge, i);
        const char *text = link_text(words, edge, i + 1 < path->len ? edge + 1 : NULL);
        if (text == NULL)
            continue;
        words_locate(words, finding, edge->to, site_of(replay, edge->to), text);
        if (suspicion(edge, culprit) > (suspect == NULL ? 0 : suspicion(suspect, culprit)))
            suspect = edge;
        if (suspect == NULL ||
            suspect == edge) // a barrier's edge is blamed on its end that is in the default stream
            finding->headline = finding->locations->len -
                                (suspect != NULL && edge->site != site_of(replay, edge->to) ? 2 : 1);
    }
    finding_help(finding, "%s", repair(words, suspect));
    return finding;
}
