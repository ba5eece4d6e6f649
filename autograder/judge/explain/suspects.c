#include "judge/explain/suspects.h"

#include "trace/protocol.h"

enum { MAX_SUSPECTS = 5, EVERY_ONE = 0 };

static void free_suspect(gpointer data)
{
    Suspect *suspect = data;
    g_free(suspect->hold);
    g_free(suspect->text);
    g_free(suspect);
}

static bool are_alike(const Record *a, const Record *b)
{
    return b != NULL && a->site == b->site && a->op.kind == b->op.kind;
}

// From 1, among the operations of its line in its scenario.
static uint32_t ordinal_of(const Replay *replay, OpId op)
{
    const Scenario *scenario = replay_scenario(replay, order_op(replay->order, op)->call);
    uint32_t ordinal = 0;
    for (OpId earlier = op;
         earlier > 0 && (scenario == NULL || order_op(replay->order, earlier)->call >= scenario->first);
         earlier--)
        ordinal += are_alike(replay_op(replay, op), replay_op(replay, earlier));
    return ordinal;
}

static void add_suspect(GPtrArray *suspects, Words *words, uint32_t exercise, OpId op, uint32_t nth)
{
    const Trace *trace = words->replay->trace;
    const Record *record = replay_op(words->replay, op), *site = trace_get(trace, RECORD_SITE, record->site);
    if (suspects->len == MAX_SUSPECTS)
        return;
    Suspect *suspect = g_new(Suspect, 1);
    *suspect = (Suspect){
        g_strdup_printf(HOLD_FORMAT "%s", exercise, record->op.kind, nth, site != NULL ? site->place.role : 0,
                        site != NULL ? site->place.line : 0, site != NULL ? trace_name(trace, site) : ""),
        g_strdup(words_actor_at(words, order_op(words->replay->order, op)->start, record->site))};
    g_ptr_array_add(suspects, suspect);
}

// Holding back all that a line issues does the most damage, unless the line races with itself. Then, or if
// that does nothing, just the one operation is held.
GPtrArray *suspects_of(Words *words, const Finding *race)
{
    const Replay *replay = words->replay;
    GPtrArray *suspects = g_ptr_array_new_with_free_func(free_suspect);
    for (int singly = 0; singly < 2; singly++) {
        g_autoptr(GHashTable) lines = g_hash_table_new(NULL, NULL);
        for (guint i = 0; i < race->pairs->len; i++) {
            const RacingPair *pair = &g_array_index(race->pairs, RacingPair, i);
            OpId first = replay_op_of(replay, pair->first);
            const Record *op = replay_op(replay, first);
            if (op == NULL)
                continue;
            bool races_itself = are_alike(op, replay_op(replay, replay_op_of(replay, pair->second)));
            if ((singly || !races_itself) &&
                g_hash_table_add(lines, GSIZE_TO_POINTER((gsize)op->site * OP_KIND_COUNT + op->op.kind)))
                add_suspect(suspects, words, race->exercise, first,
                            singly ? ordinal_of(replay, first) : EVERY_ONE);
        }
    }
    // On a GPU the plain run may have had the two the other way round.
    OpId second =
        race->pairs->len == 0 ? 0 : replay_op_of(replay, g_array_index(race->pairs, RacingPair, 0).second);
    if (second != 0)
        add_suspect(suspects, words, race->exercise, second, ordinal_of(replay, second));
    return suspects;
}
