#include "judge/rubric/turns.h"

#include "judge/rubric/scene.h"

// Where the same thread next releases what it acquires at `node`. 0 for a join or a thread's start.
static NodeId release_after(NodeId node)
{
    const Record *acquire = scene.replay->records->pdata[node];
    FOR_EACH_STEP (step, scene.replay, RECORD_SYNC) {
        if (step->node > node && step->record->thread == acquire->thread &&
            step->record->sync.kind == SYNC_RELEASE && step->record->sync.object == acquire->sync.object)
            return step->node;
    }
    return 0;
}

static bool submits_between(ThreadId thread, NodeId from, NodeId to)
{
    FOR_EACH_STEP (step, scene.replay, RECORD_OP) {
        if (step->node > from && step->node < to && step->record->thread == thread)
            return true;
    }
    return false;
}

static bool is_brief_lock(const Edge *edge, G_GNUC_UNUSED void *context)
{
    if (edge->rule != RULE_THREADS || !scene_holds(edge->to))
        return false;
    NodeId release = release_after(edge->to);
    ThreadId thread = graph_node(scene.replay->order->graph, edge->to)->thread;
    return release != 0 && !submits_between(thread, edge->to, release);
}

bool find_turns(Ops work, OpId *first, OpId *second)
{
    const Order *order = scene.replay->order;
    g_autoptr(Clocks) clocks = clocks_new(order->graph, (EdgeChoice){STRENGTH_LIKELY, is_brief_lock});
    for (size_t i = 0; i < work.count; i++) {
        for (size_t j = i + 1; j < work.count; j++) {
            *first = work.ids[i];
            *second = work.ids[j];
            if (op_thread(*first) != op_thread(*second) &&
                clocks_before(clocks, order_op(order, *first)->end, order_op(order, *second)->start))
                return true;
        }
    }
    return false;
}
