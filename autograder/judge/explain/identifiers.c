#include "judge/explain/identifiers.h"

#include <string.h>

#define CREATING_CALL "\\bcuda(StreamCreate|EventCreate|Malloc|HostAlloc|HostRegister)\\w*\\s*\\("

static const char *argument_at(Words *words, SiteId id, const char *opening, int index)
{
    const Trace *trace = words->replay->trace;
    const Record *site = trace_get(trace, RECORD_SITE, id);
    g_autofree char *text = site == NULL ? NULL
                                         : sources_argument(words->sources, trace_name(trace, site),
                                                            site->place.line, opening, index);
    return text == NULL ? NULL : words_format(words, "%s", text);
}

// How an object stands among all that the same line made in the same scenario.
typedef struct {
    guint count;
    guint ordinal;   // from 1
    guint slot_rank; // how many of the variables that took them lie before its own
} Siblings;

static Siblings siblings_of(const Replay *replay, const Record *record)
{
    const Scenario *scenario = NULL;
    FOR_EACH_STEP (step, replay, record->kind) {
        if (step->record == record)
            scenario = replay_scenario(replay, step->node);
    }
    Siblings siblings = {0};
    g_autoptr(GHashTable) slots = g_hash_table_new(NULL, NULL);
    FOR_EACH_STEP (step, replay, record->kind) {
        if (step->record->site != record->site || replay_scenario(replay, step->node) != scenario)
            continue;
        siblings.count++;
        siblings.ordinal += step->record <= record;
        if (g_hash_table_add(slots, GSIZE_TO_POINTER(step->record->created.slot)))
            siblings.slot_rank += step->record->created.slot < record->created.slot;
    }
    return siblings;
}

// "streams[i]" in a loop over i becomes "streams[2]".
static const char *with_index(Words *words, const Record *record, const char *name, guint rank)
{
    const char *open = strchr(name, '['), *close = strchr(name, ']');
    if (open == NULL || close < open || strrchr(name, '[') != open)
        return NULL;
    const Trace *trace = words->replay->trace;
    const Record *site = trace_get(trace, RECORD_SITE, record->site);
    g_autofree char *variable = g_strndup(open + 1, close - open - 1);
    int start;
    if (!sources_loop_start(words->sources, trace_name(trace, site), site->place.line, variable, &start))
        return NULL;
    return words_format(words, "%.*s[%u%s", (int)(open - name), name, start + rank, close);
}

// What the first call that uses a stream or an event calls it.
static const char *name_in_use(Words *words, const Record *record)
{
    FOR_EACH_STEP (step, words->replay, RECORD_OP) {
        const Record *op = step->record;
        const char *name = NULL;
        if (trace_get(words->replay->trace, RECORD_EVENT, op->op.event) == record)
            name = op->op.kind == OP_RECORD_EVENT ? argument_at(words, op->site, "EventRecord\\s*\\(", 0)
                                                  : argument_at(words, op->site, "WaitEvent\\s*\\(", 1);
        else if (trace_get(words->replay->trace, RECORD_STREAM, op->op.stream) == record)
            name = op->op.kind == OP_KERNEL ? argument_at(words, op->site, "<<<", 3)
                                            : argument_at(words, op->site, "(Async|EventRecord)\\s*\\(", -1);
        if (name != NULL)
            return name;
    }
    return NULL;
}

static const char *find_name(Words *words, const Record *record)
{
    if (record->name != 0)
        return trace_name(words->replay->trace, record);
    const char *name = argument_at(words, record->site, CREATING_CALL, 0);
    Siblings siblings = siblings_of(words->replay, record);
    if (name != NULL && record->kind == RECORD_BUFFER && g_str_has_suffix(name, ".data()"))
        name = words_format(words, "%.*s", (int)(strlen(name) - strlen(".data()")), name);
    const char *indexed = name == NULL ? NULL : with_index(words, record, name, siblings.slot_rank);
    if (indexed != NULL)
        return indexed;
    if (name != NULL && siblings.count == 1)
        return name;
    // A helper made it, so its users know it better.
    const char *used = record->kind == RECORD_BUFFER ? NULL : name_in_use(words, record);
    if (name == NULL && used != NULL && strchr(used, '[') == NULL) // one of several that a line spells out
        return used;
    name = used != NULL ? used : name;
    return name == NULL || siblings.count == 1 ? name : words_format(words, "%s #%u", name, siblings.ordinal);
}

const char *identifier_of_object(Words *words, const Record *record)
{
    if (!g_hash_table_contains(words->names, record))
        g_hash_table_insert(words->names, (gpointer)record, (gpointer)find_name(words, record));
    return g_hash_table_lookup(words->names, record);
}

static bool writes(const Replay *replay, OpId op, uint64_t address)
{
    guint count;
    const Access *accesses = replay_accesses(replay, order_op(replay->order, op)->start, &count);
    for (guint i = 0; i < count; i++)
        if (accesses[i].mode == ACCESS_WRITE &&
            ranges_touch(&accesses[i].bytes, (Range){address, address + 1}))
            return true;
    return false;
}

const char *identifier_of_host_memory(Words *words, OpId op, uint64_t address)
{
    const Record *record = replay_op(words->replay, op);
    if (record == NULL || (record->op.kind != OP_COPY && record->op.kind != OP_STAGE))
        return NULL;
    bool is_2d = trace_call(words->replay->trace, record).is_2d;
    const char *expression = argument_at(words, record->site, "\\bcudaMemcpy\\w*\\s*\\(",
                                         writes(words->replay, op, address) ? 0
                                         : is_2d                            ? 2
                                                                            : 1);
    if (expression == NULL)
        return NULL;
    // "h_out + first" and "values.data()" are named by their variable.
    const char *end = strstr(expression, " + "), *data = strstr(expression, ".data()");
    end = data != NULL ? data : end;
    return end == NULL ? expression : words_format(words, "%.*s", (int)(end - expression), expression);
}
