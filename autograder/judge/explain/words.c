#include "judge/explain/words.h"

#include "base/text.h"
#include "judge/explain/identifiers.h"

#include <inttypes.h>

Words *words_new(const Replay *replay, Sources *sources)
{
    Words *words = g_new(Words, 1);
    *words = (Words){replay, sources, g_string_chunk_new(4096), g_hash_table_new(NULL, NULL)};
    for (SiteId site = 2; site <= trace_count(replay->trace, RECORD_SITE); site++)
        words->has_several_files |= trace_get(replay->trace, RECORD_SITE, site)->name !=
                                        trace_get(replay->trace, RECORD_SITE, 1)->name &&
                                    replay->scenarios->len == 0;
    return words;
}

void words_free(Words *words)
{
    g_string_chunk_free(words->strings);
    g_hash_table_unref(words->names);
    g_free(words);
}

const char *words_format(Words *words, const char *format, ...)
{
    g_autofree char *text = TEXT_FORMAT(format);
    return g_string_chunk_insert(words->strings, text);
}

static bool uses_several_devices(const Replay *replay)
{
    FOR_EACH_STEP (step, replay, RECORD_STREAM) {
        if (step->record->stream.device != 0)
            return true;
    }
    return false;
}

const char *words_stream(Words *words, StreamId id)
{
    const Record *stream = trace_get(words->replay->trace, RECORD_STREAM, id);
    const char *device = uses_several_devices(words->replay)
                             ? words_format(words, " of device %u", stream->stream.device)
                             : "";
    if (stream->stream.type == STREAM_LEGACY)
        return words_format(words, "the default stream%s", device);
    if (stream->stream.type == STREAM_PER_THREAD)
        return words_format(words, "thread %u's default stream%s", stream->thread, device);
    const char *name = names_of_object(words, stream);
    return name != NULL ? words_format(words, "stream `%s`", name)
                        : words_format(words, "stream %u (from %s)", id, words_line(words, stream->site));
}

const char *words_stream_label(Words *words, StreamId id)
{
    const Record *stream = trace_get(words->replay->trace, RECORD_STREAM, id);
    if (stream->stream.type == STREAM_LEGACY)
        return "default";
    if (stream->stream.type == STREAM_PER_THREAD)
        return words_format(words, "default of %u", stream->thread);
    const char *name = names_of_object(words, stream);
    return name != NULL ? name : words_format(words, "stream %u", id);
}

const char *words_event(Words *words, EventId id)
{
    const Record *event = trace_get(words->replay->trace, RECORD_EVENT, id);
    const char *name = names_of_object(words, event);
    return name != NULL ? words_format(words, "`%s`", name)
                        : words_format(words, "the event from %s", words_line(words, event->site));
}

const char *words_buffer(Words *words, uint64_t address, NodeId node, OpId op)
{
    const Record *buffer = replay_buffer(words->replay, address, node);
    const char *name = buffer != NULL && (buffer->buffer.kind != MEMORY_HEAP || buffer->name != 0)
                           ? names_of_object(words, buffer)
                           : names_of_host_memory(words, op, address);
    if (name != NULL)
        return name;
    if (buffer != NULL && buffer->site != 0)
        return words_format(words, "the buffer from %s", words_line(words, buffer->site));
    FOR_EACH_STEP (step, words->replay, RECORD_THREAD) {
        if (address >= step->record->start.stack.start && address < step->record->start.stack.end)
            return "a local variable";
    }
    return "host memory";
}

const char *words_bytes(Words *words, const RangeSet *bytes, NodeId node, OpId op)
{
    Range first = bytes->items[0];
    const char *name = words_buffer(words, first.start, node, op);
    const Record *buffer = replay_buffer(words->replay, first.start, node);
    if (buffer == NULL)
        return words_format(words, "%s, %" PRIu64 " byte%s", name, ranges_bytes(bytes),
                            ranges_bytes(bytes) == 1 ? "" : "s");
    Range whole = buffer->buffer.range;
    Range within = {MIN(whole.start, first.start), MAX(whole.end, first.end)};
    RangeSet buffer_bytes = ranges_of(&within), inside = ranges_intersection(bytes, &buffer_bytes);
    Range bounds = ranges_bounds(&inside);
    uint64_t count = ranges_bytes(&inside);
    bool has_gaps = inside.count > 1;
    ranges_clear(&inside);
    int64_t from = (int64_t)(bounds.start - whole.start), to = (int64_t)(bounds.end - whole.start) - 1;
    if (from == to)
        return words_format(words, "%s, byte %" PRId64, name, from);
    const char *span = words_format(words, "bytes %" PRId64 "%s%" PRId64, from, from < 0 ? " to " : "-", to);
    return has_gaps ? words_format(words, "%s, %" PRIu64 " of %s", name, count, span)
                    : words_format(words, "%s, %s", name, span);
}

static const Record *record_of(const Words *words, NodeId node)
{
    OpId op = replay_op_of(words->replay, node);
    return op != 0 ? replay_op(words->replay, op) : words->replay->records->pdata[node];
}

// A lab's own calls have no line, or the last line of the student's function.
bool words_is_callers(const Words *words, NodeId node, SiteId id)
{
    const Record *site = trace_get(words->replay->trace, RECORD_SITE, id);
    return replay_scenario(words->replay, node) != NULL &&
           (site == NULL || site->place.role != SITE_IN_PROGRAM);
}

const char *words_actor(Words *words, NodeId node)
{
    const Record *record = record_of(words, node);
    bool callers = words_is_callers(words, node, record->site);
    if (replay_op_of(words->replay, node) == 0)
        return callers ? "the caller" : "the host";
    const char *owner = callers ? "the caller's" : "the";
    switch (record->op.kind) {
    case OP_KERNEL:
        return words_format(words, "%s`%s`", callers ? "the caller's " : "",
                            trace_name(words->replay->trace, record));
    case OP_COPY:
    case OP_STAGE: return words_format(words, "%s copy", owner);
    case OP_MEMSET: return words_format(words, "%s memset", owner);
    case OP_CALLBACK: return words_format(words, "%s callback", owner);
    default: return trace_name(words->replay->trace, record);
    }
}

const char *words_call(Words *words, NodeId node)
{
    const Record *record = record_of(words, node);
    const char *name = trace_name(words->replay->trace, record);
    if (record->kind == RECORD_OP && record->op.kind == OP_KERNEL)
        return words_format(words, "kernel %s", name);
    if (record->kind == RECORD_OP && record->op.kind == OP_CALLBACK)
        return "the callback";
    return name[0] != '\0' ? name : "host code";
}

const char *words_verb(const Access *access)
{
    static const char *const verbs[ACCESS_MODE_COUNT] = {[ACCESS_READ] = "reads",
                                                         [ACCESS_ATOMIC_READ] = "reads",
                                                         [ACCESS_WRITE] = "writes",
                                                         [ACCESS_DEVICE_ATOMIC] = "atomically updates",
                                                         [ACCESS_SYSTEM_ATOMIC] = "atomically updates",
                                                         [ACCESS_ALLOCATE] = "allocates",
                                                         [ACCESS_FREE] = "frees",
                                                         [ACCESS_WAITING_FREE] = "frees",
                                                         [ACCESS_RETURN] = "returns, which frees",
                                                         [ACCESS_RECYCLE] = "reuses"};
    return verbs[access->mode];
}

const char *words_line(Words *words, SiteId id)
{
    const Record *site = trace_get(words->replay->trace, RECORD_SITE, id);
    if (site == NULL || site->place.role == SITE_BEFORE_CALL)
        return words->replay->scenarios->len > 0 ? "the start of your function" : "an unknown line";
    if (site->place.role == SITE_AFTER_RETURN)
        return "your function returns";
    g_autofree char *file = g_path_get_basename(trace_name(words->replay->trace, site));
    return words_format(words, "line %u%s%s", site->place.line, words->has_several_files ? " of " : "",
                        words->has_several_files ? file : "");
}

const char *words_actor_at(Words *words, NodeId node, SiteId site)
{
    const char *actor = words_actor(words, node);
    return words_is_callers(words, node, site)
               ? actor
               : words_format(words, "%s at %s", actor, words_line(words, site));
}

const char *words_naming(Words *words, const char *call, NodeId node, SiteId site)
{
    return words_is_callers(words, node, site)
               ? words_format(words, "the caller's %s", call)
               : words_format(words, "%s at %s", call, words_line(words, site));
}

Location *words_location(Words *words, SiteId id)
{
    const Trace *trace = words->replay->trace;
    const Record *site = trace_get(trace, RECORD_SITE, id);
    Location *location = g_new0(Location, 1);
    if (site != NULL) {
        const char *path = trace_name(trace, site);
        uint32_t line = site->place.role == SITE_BEFORE_CALL
                            ? sources_function_start(words->sources, path, site->place.line)
                            : site->place.line;
        *location =
            (Location){text_short_path(path), line, g_strdup(sources_line(words->sources, path, line))};
    }
    return location;
}

static const char *where(Words *words, NodeId node)
{
    const Record *op = replay_op(words->replay, replay_op_of(words->replay, node));
    if (op != NULL)
        return words_format(words, "%s%s", op->op.graph_launch != 0 ? "graph in " : "",
                            words_stream(words, op->op.stream));
    ThreadId thread = graph_node(words->replay->order->graph, node)->thread;
    return thread <= 1 ? "host" : words_format(words, "host thread %u", thread);
}

void words_locate(Words *words, Finding *finding, NodeId node, SiteId site, const char *what)
{
    const Scenario *scenario = replay_scenario(words->replay, node);
    bool before_call = site == 0 && scenario != NULL;
    Location *location = words_location(words, before_call ? scenario->call_site : site);
    if (what != NULL) {
        const char *when = !words_is_callers(words, node, site) ? ""
                           : before_call                        ? "before the call, the caller's "
                                                                : "after the return, the caller's ";
        location->where = g_strdup(where(words, node));
        location->what = g_strconcat(when, what, NULL);
    }
    g_ptr_array_add(finding->locations, location);
}

void words_file(Words *words, GPtrArray *findings, Finding *finding, NodeId node)
{
    const Scenario *scenario = replay_scenario(words->replay, node);
    if (scenario != NULL && scenario->record->scenario.is_reference) {
        finding_free(finding);
        return;
    }
    if (scenario != NULL) {
        finding->exercise = scenario->record->scenario.exercise;
        finding->scenario = g_strdup(trace_name(words->replay->trace, scenario->record));
    }
    g_ptr_array_add(findings, finding);
}
