#include "order/clocks.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    uint32_t lane;
    uint32_t position; // from 1; 0 until the node settles
    uint32_t width;
    bool owns_seen;
    uint32_t *seen; // for each other lane, the last position that precedes this node
} Clock;

struct Clocks {
    const Graph *graph;
    EdgeChoice choice;
    GArray *clocks;   // Clock, by NodeId
    GPtrArray *lanes; // GArray of NodeId
    guint done;       // how many settled nodes have a clock
};

Clocks *clocks_new(const Graph *graph, EdgeChoice choice)
{
    Clocks *clocks = g_new(Clocks, 1);
    *clocks = (Clocks){graph, choice, g_array_new(FALSE, TRUE, sizeof(Clock)),
                       g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref), 0};
    return clocks;
}

static Clock *clock_of(const Clocks *clocks, NodeId node)
{
    return &g_array_index(clocks->clocks, Clock, node);
}

void clocks_free(Clocks *clocks)
{
    for (NodeId node = 0; node < clocks->clocks->len; node++)
        if (clock_of(clocks, node)->owns_seen)
            g_free(clock_of(clocks, node)->seen);
    g_array_unref(clocks->clocks);
    g_ptr_array_unref(clocks->lanes);
    g_free(clocks);
}

static GArray *lane_nodes(const Clocks *clocks, uint32_t lane)
{
    return g_ptr_array_index(clocks->lanes, lane);
}

static uint32_t reach(const Clock *clock, uint32_t lane)
{
    if (lane == clock->lane)
        return clock->position;
    return lane < clock->width ? clock->seen[lane] : 0;
}

static bool is_chosen(const Clocks *clocks, const Edge *edge)
{
    const EdgeChoice *choice = &clocks->choice;
    return edge->strength <= choice->weakest &&
           !(choice->skip != NULL && choice->skip(edge, choice->context));
}

// Starts as a copy of the predecessor that ends a lane and that this node follows in the same thread or
// stream.
static Clock inherit(const Clocks *clocks, NodeId node)
{
    FOR_EACH_EDGE_INTO (edge, clocks->graph, node) {
        const Clock *from = clock_of(clocks, edge->from);
        bool in_sequence =
            edge->rule == RULE_PROGRAM || edge->rule == RULE_STREAM || edge->rule == RULE_CALLBACK;
        if (in_sequence && is_chosen(clocks, edge) && from->position == lane_nodes(clocks, from->lane)->len)
            return (Clock){from->lane, from->position, from->width, false, from->seen};
    }
    return (Clock){.lane = UINT32_MAX};
}

static void merge(const Clocks *clocks, Clock *clock, const Clock *from)
{
    if (reach(clock, from->lane) >= from->position)
        return;
    if (!clock->owns_seen) {
        uint32_t *own = g_new0(uint32_t, clocks->lanes->len);
        if (clock->width > 0)
            memcpy(own, clock->seen, clock->width * sizeof *own);
        *clock = (Clock){clock->lane, clock->position, clocks->lanes->len, true, own};
    }
    for (uint32_t lane = 0; lane < from->width; lane++)
        clock->seen[lane] = MAX(clock->seen[lane], from->seen[lane]);
    clock->seen[from->lane] = from->position;
}

// A lane that this clock has seen to its end and that no live thread will continue, or else a new one.
static uint32_t free_lane(Clocks *clocks, const Clock *clock)
{
    for (uint32_t lane = 0; lane < clock->width; lane++) {
        const GArray *nodes = lane_nodes(clocks, lane);
        if (clock->seen[lane] != nodes->len)
            continue;
        NodeKind last = graph_node(clocks->graph, g_array_index(nodes, NodeId, nodes->len - 1))->kind;
        if (last != NODE_CODE && last != NODE_CALL)
            return lane;
    }
    g_ptr_array_add(clocks->lanes, g_array_new(FALSE, FALSE, sizeof(NodeId)));
    return clocks->lanes->len - 1;
}

static void add_clock(Clocks *clocks, NodeId node)
{
    Clock clock = inherit(clocks, node);
    FOR_EACH_EDGE_INTO (edge, clocks->graph, node) {
        if (is_chosen(clocks, edge))
            merge(clocks, &clock, clock_of(clocks, edge->from));
    }
    GHashTable *extra = clocks->choice.extra;
    const GArray *more = extra == NULL ? NULL : g_hash_table_lookup(extra, GUINT_TO_POINTER(node));
    for (guint i = 0; more != NULL && i < more->len; i++)
        merge(clocks, &clock, clock_of(clocks, g_array_index(more, NodeId, i)));

    if (clock.lane == UINT32_MAX)
        clock.lane = free_lane(clocks, &clock);
    clock.position = g_array_append_val(lane_nodes(clocks, clock.lane), node)->len;
    *clock_of(clocks, node) = clock;
}

static void catch_up(Clocks *clocks)
{
    if (clocks->clocks->len < clocks->graph->nodes->len)
        g_array_set_size(clocks->clocks, clocks->graph->nodes->len);
    while (clocks->done < clocks->graph->settled->len)
        add_clock(clocks, graph_settled(clocks->graph, clocks->done++));
}

bool clocks_before(Clocks *clocks, NodeId a, NodeId b)
{
    catch_up(clocks);
    const Clock *first = clock_of(clocks, a), *second = clock_of(clocks, b);
    return first->position != 0 && reach(second, first->lane) >= first->position;
}

static int compare_positions(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

// In each lane, the pick that reaches least far takes the `count` nodes with the smallest reach.
GArray *clocks_common_past(Clocks *clocks, const GArray *nodes, guint count)
{
    catch_up(clocks);
    GArray *past = g_array_new(FALSE, FALSE, sizeof(NodeId));
    if (count == 0 || count > nodes->len)
        return past;
    g_autofree uint32_t *reaches = g_new(uint32_t, nodes->len);
    for (uint32_t lane = 0; lane < clocks->lanes->len; lane++) {
        for (guint i = 0; i < nodes->len; i++)
            reaches[i] = reach(clock_of(clocks, g_array_index(nodes, NodeId, i)), lane);
        qsort(reaches, nodes->len, sizeof *reaches, compare_positions);
        if (reaches[count - 1] > 0)
            g_array_append_val(past, g_array_index(lane_nodes(clocks, lane), NodeId, reaches[count - 1] - 1));
    }
    return past;
}
