// Words lost overlap: a line for each link of the chain, and the way round the obstacle.
#include "judge/explain/explain.h"

static const char *const LINKS[LINK_KIND_COUNT] = {
    [LINK_FIRST] = "{call} comes first",
    [LINK_SAME_STREAM] = "{call} follows it in the same stream",
    [LINK_GRAPH_EDGE] = "{call} follows it in the graph",
    [LINK_ISSUED_LATER] = "{call} is issued only after that",
    [LINK_EVENT] = "{call} waits for that event",
    [LINK_DEFAULT_STREAM] = "{call} waits for it, through the default stream's barrier",
    [LINK_PEER_COPY] = "{call} waits for it, since cudaMemcpyPeer is a barrier",
    [LINK_HOST_WAIT] = "{call} waits for it",
    [LINK_UNPROMISED_WAIT] = "{call} waits for it on today's drivers",
    [LINK_THREADS] = "this thread waits for that one",
};

static const char *const HELP[OBSTACLE_COUNT] = {
    [OBSTACLE_ONE_STREAM] = "work in one stream never overlaps: put the two in different streams, and order "
                            "only what shares data",
    [OBSTACLE_BOTH_IN_DEFAULT_STREAM] = "a call that names no stream goes into the default one, and work in "
                                        "one stream never overlaps: give each a stream",
    [OBSTACLE_GRAPH_EDGES] = "give each node only the dependencies that its data needs; in a capture, use "
                             "two streams and fork before either starts",
    [OBSTACLE_EVENT] = "{line} waits for more than it needs: record the event earlier, or wait for it later",
    [OBSTACLE_DEFAULT_STREAM] = "{line} uses the default stream, which waits for every blocking stream and "
                                "holds them all back: name a stream there",
    [OBSTACLE_LABS_DEFAULT_STREAM] = "the caller uses the default stream, which is a barrier for every "
                                     "blocking stream: use a non-blocking one",
    [OBSTACLE_PEER_COPY] =
        "cudaMemcpyPeer is a barrier for every stream of its devices: use cudaMemcpyPeerAsync at {line}",
    [OBSTACLE_PAGEABLE_COPY] =
        "a copy to or from ordinary host memory can block the host: use pinned memory at {line}",
    [OBSTACLE_SYNCHRONOUS_COPY] =
        "{call} blocks the host: use its Async form at {line}, with a stream and pinned memory",
    [OBSTACLE_UNPROMISED_WAIT] = "{call} can wait for the whole device: move {line} past the work",
    [OBSTACLE_HOST_WAIT] =
        "the host stops at {line}: wait later or for less, or let a stream wait for an event instead",
    [OBSTACLE_THREADS] = "{line} waits for another thread: start all threads before joining any, and hold no "
                         "lock across a blocking call",
};

static const char *fill(Words *words, const char *sentence, Place place)
{
    return WORDS_FILL(words, sentence, {"call", words_call(words, place.node)},
                      {"line", words_line(words, place.site)});
}

Finding *explain_lost_overlap(Words *words, const LostOverlap *loss, const char *message)
{
    if (message == NULL)
        message = words_format(
            words, "this line keeps %s in %s from overlapping %s in %s, though they share no data",
            words_actor(words, loss->second), words_where(words, loss->second),
            words_actor(words, loss->first), words_where(words, loss->first));
    Finding *finding = words_finding(words, FINDING_LOST_OVERLAP, loss->second, message);
    finding->count = loss->count;
    finding->headline = loss->headline;
    finding->help = g_strdup(fill(words, HELP[loss->obstacle], loss->wait));
    FOR_EACH (const Link, link, loss->links) {
        Place place = {link->node, replay_record_at(words->replay, link->node)->site};
        words_locate(words, finding, place, fill(words, LINKS[link->kind], place));
    }
    g_autoptr(GString) lines = g_string_new(NULL);
    FOR_EACH (const Place, wait, loss->other_waits) {
        words_locate(words, finding, *wait, NULL);
        g_string_append_printf(lines, "%s%s", lines->len > 0 ? ", " : "", words_line(words, wait->site));
    }
    if (loss->culprit == ALL_LINES)
        finding_note(finding, "changing one line is not enough; these wait between the two: %s", lines->str);
    return finding;
}
