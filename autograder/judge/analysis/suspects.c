#include "judge/analysis/suspects.h"

static bool are_alike(const Record *a, const Record *b)
{
    return b != NULL && a->site == b->site && a->op.kind == b->op.kind;
}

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

static void add_suspect(GArray *suspects, const Replay *replay, OpId op, bool singly)
{
    if (op != 0 && suspects->len < MAX_SUSPECTS)
        g_array_append_val(suspects, ((Suspect){op, singly ? ordinal_of(replay, op) : EVERY_ONE}));
}

// Holding back all that a line issues does the most damage, unless the line races with itself. Then, or if
// that does nothing, just the one operation is held.
GArray *suspects_of(const Replay *replay, const GArray *pairs)
{
    GArray *suspects = g_array_new(FALSE, FALSE, sizeof(Suspect));
    for (int singly = 0; singly < 2; singly++) {
        g_autoptr(GHashTable) lines = g_hash_table_new(NULL, NULL);
        FOR_EACH (const RacingPair, pair, pairs) {
            const Record *op = replay_op_at(replay, pair->first.node);
            if (op != NULL && (singly || !are_alike(op, replay_op_at(replay, pair->second.node))) &&
                g_hash_table_add(lines, GSIZE_TO_POINTER((gsize)op->site * OP_KIND_COUNT + op->op.kind)))
                add_suspect(suspects, replay, replay_op_of(replay, pair->first.node), singly);
        }
    }
    // On a GPU the plain run may have had the two the other way round.
    add_suspect(suspects, replay, replay_op_of(replay, g_array_index(pairs, RacingPair, 0).second.node),
                true);
    return suspects;
}
