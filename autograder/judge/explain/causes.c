#include "judge/explain/causes.h"

#include "judge/analysis/conflicts.h"

// Tells an event from a line, as a culprit.
#define EVENT_CULPRIT 0x80000000U

// The two sides of one hazard. An op is NULL for a host thread.
typedef struct {
    Words *words;
    const Replay *replay;
    const Record *first_op, *second_op;
    NodeId first_at, second_at; // where the program asked for them
    const char *first, *second; // "the copy at line 41"
    const char *first_line, *second_line;
    bool wraps_round; // the second side's line comes first in the source
    bool first_writes;
    bool second_frees;
    bool frees_pool_memory;
    bool is_named_memory; // a buffer, and not just a variable
} Case;

static const Record *stream_of(const Case *c, const Record *op)
{
    return trace_get(c->replay->trace, RECORD_STREAM, op->op.stream);
}

static const char *stream_name(const Case *c, const Record *op)
{
    return words_stream(c->words, op->op.stream);
}

static bool is_record_of(const Step *step, EventId event)
{
    return step->record->op.kind == OP_RECORD_EVENT && step->record->op.event == event;
}

// The first record of an event after `node`, or NULL.
static const Step *next_record(const Case *c, EventId event, NodeId node)
{
    FOR_EACH_STEP (step, c->replay, RECORD_OP) {
        if (step->node > node && is_record_of(step, event) &&
            replay_scenario(c->replay, step->node) == replay_scenario(c->replay, node))
            return step;
    }
    return NULL;
}

// Why a wait for an event does not cover the first side. False if it does not look as if it was meant to.
static bool blame_event_wait(const Case *c, const Step *wait, EventId event, Cause *cause)
{
    Words *words = c->words;
    const Record *bound = replay_op(c->replay, wait->bound[0]);
    const Step *next = next_record(c, event, wait->node), *earlier = next_record(c, event, c->first_at);
    const char *name = words_event(words, event), *wait_line = words_line(words, wait->record->site);
    bool next_covers =
        next != NULL && next->record->op.stream == c->first_op->op.stream && next->node > c->first_at;
    if (next_covers && (bound == NULL || (next->node < c->second_at && wait->node < c->first_at))) {
        const char *record_line = words_line(words, next->record->site);
        *cause = (Cause){
            words_format(words, "the wait at %s comes before %s is recorded at %s, so it waits for %s",
                         wait_line, name, record_line, bound == NULL ? "nothing" : "an older record"),
            words_format(words, "record %s after %s, and only then wait for it", name, c->first_line),
            wait->record->site, wait->record->site};
    } else if (bound == NULL && earlier != NULL && earlier->node < wait->node) {
        *cause = (Cause){
            words_format(
                words,
                "%s waits for %s, but another thread records it, and nothing makes that record come first",
                wait_line, name),
            "order the record before the wait with a mutex, a join or a semaphore", wait->record->site,
            wait->record->site};
    } else if (bound == NULL && next == NULL) {
        *cause =
            (Cause){words_format(words, "%s waits for %s, which is never recorded, so it waits for nothing",
                                 wait_line, name),
                    words_format(words, "record %s in %s after %s and before the wait", name,
                                 stream_name(c, c->first_op), c->first_line),
                    wait->record->site, EVENT_CULPRIT | event};
    } else if (bound != NULL && bound->op.stream == c->first_op->op.stream) {
        *cause = (Cause){words_format(words,
                                      "%s waits for %s as recorded at %s, before %s was issued; a record "
                                      "covers only the work before it",
                                      wait_line, name, words_line(words, bound->site), c->first),
                         words_format(words, "wait for an event that is recorded after %s", c->first_line),
                         wait->record->site, bound->site};
    } else if (bound != NULL && wait->node > c->first_at) {
        cause->why = words_format(words, "%s; %s waits for %s, but that was recorded in %s", cause->why,
                                  wait_line, name, stream_name(c, bound));
        cause->mention = wait->record->site;
        return false;
    } else {
        return false;
    }
    return true;
}

// Looks at the event waits that stand right before the second side in its stream, and right after it.
static void blame_stream_waits(const Case *c, Cause *cause)
{
    OpId second = graph_node(c->replay->order->graph, c->second_at)->op;
    Cause plain = *cause;
    for (OpId op = second; --op > 0;) {
        const Step *step = replay_step(c->replay, RECORD_OP, op - 1);
        if (step->record->op.stream != c->second_op->op.stream || step->record->op.graph_launch != 0)
            continue;
        if ((op_is_work(step->record->op.kind) && step->node < c->first_at) ||
            clocks_before(c->replay->order->promised, step->node, c->first_at))
            break;
        Cause guess = plain;
        bool certain = step->record->op.kind == OP_WAIT_EVENT &&
                       blame_event_wait(c, step, step->record->op.event, &guess);
        if (certain || (guess.mention != 0 && cause->mention == 0))
            *cause = guess;
        if (certain)
            return;
    }
    for (OpId op = second + 1; op <= c->replay->steps[RECORD_OP]->len; op++) {
        const Step *step = replay_step(c->replay, RECORD_OP, op - 1);
        if (step->record->op.stream != c->second_op->op.stream)
            continue;
        const Record *bound = replay_op(c->replay, step->bound[0]);
        if (bound != NULL && bound->op.stream == c->first_op->op.stream &&
            order_op(c->replay->order, step->bound[0])->call > c->first_at &&
            order_op(c->replay->order, step->bound[0])->call < c->second_at) {
            const char *wait_line = words_line(c->words, step->record->site);
            *cause = (Cause){
                words_format(c->words,
                             "the wait at %s comes after %s; a wait holds back only the work issued after it",
                             wait_line, c->second),
                words_format(c->words, "move the wait before %s", c->second_line), step->record->site,
                step->record->site};
        }
        return;
    }
}

static const char *why_streams_differ(const Case *c)
{
    const Record *first = stream_of(c, c->first_op), *second = stream_of(c, c->second_op);
    const char *pair = words_format(c->words, "nothing makes %s wait for %s", stream_name(c, c->second_op),
                                    stream_name(c, c->first_op));
    if (first->stream.device != second->stream.device)
        return words_format(c->words,
                            "%s: streams of different devices, default streams too, are independent", pair);
    bool has_legacy = first->stream.type == STREAM_LEGACY || second->stream.type == STREAM_LEGACY;
    bool has_non_blocking =
        first->stream.type == STREAM_NON_BLOCKING || second->stream.type == STREAM_NON_BLOCKING;
    if (has_legacy && has_non_blocking)
        return words_format(
            c->words, "%s: a non-blocking stream and the default stream do not wait for each other", pair);
    if (first->stream.type == STREAM_PER_THREAD || second->stream.type == STREAM_PER_THREAD)
        return words_format(c->words, "%s: a per-thread default stream is no barrier for other streams",
                            pair);
    return words_format(c->words, "%s here, and two streams run in any order", pair);
}

// The synchronous calls that return with the device's side still pending.
static const char *early_return(const Case *c)
{
    const char *name = trace_name(c->replay->trace, c->first_op);
    if (g_str_has_suffix(name, "Async") || c->first_op->op.graph_launch != 0)
        return "";
    if (c->first_op->op.kind == OP_MEMSET)
        return words_format(c->words, "; %s returns before the memory is set", name);
    return c->first_op->op.kind == OP_COPY
               ? words_format(c->words, "; %s may return before the data has reached the device", name)
               : "";
}

static Cause between_streams(const Case *c)
{
    Words *words = c->words;
    OpId launch = c->first_op->op.graph_launch;
    if (launch != 0 && launch == c->second_op->op.graph_launch)
        return (Cause){"no path of edges joins these two nodes, and only its edges order a graph",
                       words_format(words,
                                    "make %s depend on %s; in a capture, join the two streams with an event",
                                    c->second, c->first)};
    bool same_stream = c->first_op->op.stream == c->second_op->op.stream;
    if (!clocks_before(c->replay->order->promised, c->first_at, c->second_at))
        return (Cause){"two host threads issue these, and nothing makes one call come before the other",
                       same_stream ? "order the two calls with a mutex, a join or a semaphore"
                                   : "have the first thread wait for its stream, or record an event, before "
                                     "it lets the second go on"};
    Cause cause = {words_format(words, "%s%s", why_streams_differ(c), early_return(c)),
                   words_format(words, "record an event in %s after %s, and make %s wait for it before %s",
                                stream_name(c, c->first_op), c->first_line, stream_name(c, c->second_op),
                                c->second_line)};
    if (stream_of(c, c->first_op)->stream.type == STREAM_LEGACY ||
        stream_of(c, c->second_op)->stream.type == STREAM_LEGACY)
        cause.repair = words_format(words, "put both in one stream; or %s", cause.repair);
    if (c->wraps_round)
        cause.repair = words_format(words, "%s in a later round", cause.repair);
    blame_stream_waits(c, &cause);
    return cause;
}

// Why the host's last wait before the second side does not cover the first.
static void blame_host_wait(const Case *c, const Step *wait, Cause *cause)
{
    const Record *record = wait->record;
    if (record->wait.target == WAIT_FOR_EVENT) {
        blame_event_wait(c, wait, record->wait.id, cause);
        return;
    }
    const char *covered = record->wait.target == WAIT_FOR_DEVICE
                              ? words_format(c->words, "device %u", record->wait.id)
                          : record->wait.target == WAIT_FOR_STREAM ? words_stream(c->words, record->wait.id)
                                                                   : "its own copy, and what that follows";
    cause->why = words_format(
        c->words, "%s; %s waits only for %s", cause->why,
        words_naming(c->words, words_call(c->words, wait->node), wait->node, record->site), covered);
    if (record->wait.target == WAIT_FOR_STREAM && words_is_callers(c->words, wait->node, record->site))
        cause->repair =
            words_format(c->words, "issue the work to %s, or make that stream wait for it", covered);
    cause->mention = record->site;
}

// The last promised wait, poll or semaphore wait of the second side's thread between the two sides.
static const Step *last_host_step(const Case *c, RecordKind kind)
{
    const Step *last = NULL;
    ThreadId thread = graph_node(c->replay->order->graph, c->second_at)->thread;
    FOR_EACH_STEP (step, c->replay, kind) {
        bool counts = kind == RECORD_SYNC ? step->record->sync.kind == SYNC_SEMAPHORE_WAIT
                                          : step->record->wait.kind != WAIT_LIKELY;
        if (counts && step->node > c->first_at && step->node < c->second_at && step->record->thread == thread)
            last = step;
    }
    return last;
}

static Cause before_host(const Case *c)
{
    Words *words = c->words;
    const char *stream = stream_name(c, c->first_op);
    Cause cause = {
        words_format(words, "the host does not wait for %s, which runs whenever %s gets to it", c->first,
                     stream),
        words_format(words, "before %s, make the host wait for %s, or for an event recorded in it after %s",
                     c->second_line, stream, c->first_line)};
    if (c->first_op->op.kind == OP_CALLBACK)
        cause.repair = words_format(
            words,
            "give each callback data of its own that outlives it, or make the host wait for %s before %s",
            stream, c->second_line);
    if (c->first_op->op.kind == OP_COPY && !c->first_writes && !c->second_frees)
        cause.repair =
            words_format(words, "%s; or do this host work in a callback in that stream", cause.repair);
    if (c->first_op->op.kind == OP_CALLBACK && c->is_named_memory)
        cause.repair = words_format(
            words, "before %s, make the host wait for %s; or do this host work in a callback in that stream",
            c->second_line, stream);
    else if (c->first_op->op.kind == OP_CALLBACK && c->first_writes)
        cause.repair = words_format(words,
                                    "make the host wait for %s before %s; or let the callback signal with a "
                                    "semaphore, a mutex or an atomic (volatile orders nothing)",
                                    stream, c->second_line);
    if (stream_of(c, c->first_op)->stream.type == STREAM_PER_THREAD &&
        c->first_op->thread != graph_node(c->replay->order->graph, c->second_at)->thread)
        cause.repair = "only its own thread can name a per-thread stream: that thread must wait for it "
                       "before it ends or signals";
    const Step *wait = last_host_step(c, RECORD_WAIT), *poll = last_host_step(c, RECORD_POLL),
               *meeting = last_host_step(c, RECORD_SYNC);
    if (poll != NULL && (wait == NULL || poll->node > wait->node))
        cause.why = words_format(words, "%s; %s at %s does not wait, and may say \"not ready\"", cause.why,
                                 words_call(words, poll->node), words_line(words, poll->record->site));
    else if (wait != NULL)
        blame_host_wait(c, wait, &cause);
    else if (meeting != NULL)
        cause.why = words_format(words, "%s; the semaphore wait at %s may be ended by another post",
                                 cause.why, words_line(words, meeting->record->site));
    if (c->frees_pool_memory) {
        cause.why =
            words_format(words, "%s; cudaFree never waits for memory from cudaMallocAsync", cause.why);
        cause.repair = "free it with cudaFreeAsync, in a stream that follows every use";
    }
    return cause;
}

static Cause unpromised(const Case *c, Hazard hazard)
{
    g_autoptr(GArray) path =
        graph_path(c->replay->order->graph, hazard.first->node, hazard.second->node, STRENGTH_LIKELY);
    for (guint i = 0; i < path->len; i++) {
        const Edge *edge = &g_array_index(path, Edge, i);
        if (edge->strength == STRENGTH_LIKELY) {
            const char *call = words_call(c->words, edge->to);
            bool is_copy = g_str_has_prefix(call, "cudaMemcpy");
            return (Cause){
                words_format(c->words,
                             "%s at %s waits on today's drivers%s, but the documents only say that it may",
                             call, words_line(c->words, edge->site),
                             is_copy ? " because the host memory is not pinned" : ""),
                words_format(c->words, "wait explicitly for %s before %s", c->first, c->second_line),
                edge->site, edge->site};
        }
    }
    return (Cause){"the order rests on a wait that the documents do not promise", "wait explicitly"};
}

// A graph's node enters its stream at the launch, so that is where a repair goes.
static SiteId launch_site(const Replay *replay, const Record *op, SiteId site)
{
    return op != NULL && op->op.graph_launch != 0 ? replay_op(replay, op->op.graph_launch)->site : site;
}

Cause cause_of(Words *words, FindingKind kind, Hazard hazard)
{
    const Replay *replay = words->replay;
    NodeId first = hazard.first->node, second = hazard.second->node;
    Case c = {words,
              replay,
              replay_op(replay, replay_op_of(replay, first)),
              replay_op(replay, replay_op_of(replay, second)),
              replay_position(replay, first),
              replay_position(replay, second)};
    SiteId first_site = c.first_op != NULL ? c.first_op->site : hazard.first->site,
           second_site = c.second_op != NULL ? c.second_op->site : hazard.second->site;
    c.first_writes = hazard.first->mode == ACCESS_WRITE;
    const Record *buffer = replay_buffer(replay, hazard.second->bytes.items[0].start, second);
    c.frees_pool_memory =
        hazard.second->mode == ACCESS_FREE && buffer != NULL && buffer->buffer.kind == MEMORY_STREAM_ORDERED;
    c.second_frees = access_is_release(hazard.second);
    c.is_named_memory = buffer != NULL && !c.second_frees;
    const Record *first_place = trace_get(replay->trace, RECORD_SITE, first_site),
                 *second_place = trace_get(replay->trace, RECORD_SITE, second_site);
    c.wraps_round = c.first_op != NULL && c.second_op != NULL &&
                    trace_caller_site(replay->trace, c.first_op->op.caller) ==
                        trace_caller_site(replay->trace, c.second_op->op.caller) &&
                    c.first_op->op.graph_launch + c.second_op->op.graph_launch == 0 && first_place != NULL &&
                    second_place != NULL && second_place->place.line <= first_place->place.line &&
                    c.first_op->thread == c.second_op->thread;
    c.first = words_actor_at(words, first, first_site);
    c.second = words_actor_at(words, second, second_site);
    c.first_line = words_line(words, launch_site(replay, c.first_op, first_site));
    c.second_line = words_line(words, launch_site(replay, c.second_op, second_site));

    if (kind == FINDING_UNPROMISED_WAIT)
        return unpromised(&c, hazard);
    if (access_is_release(hazard.first))
        return (Cause){
            "memory is gone for all work that is not ordered before its release",
            words_format(words, "release it only after %s, in a stream or thread that is ordered after it",
                         c.second_line)};
    if (c.first_op == NULL)
        return (Cause){
            words_format(words, "another host thread issues %s, and nothing makes that call come after %s",
                         c.second, c.first_line),
            "order the two threads with a mutex, a join or a semaphore"};
    return c.second_op == NULL ? before_host(&c) : between_streams(&c);
}
