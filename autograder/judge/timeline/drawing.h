// A Timeline in the making, which timeline.c, times.c and arrows.c share.
#pragma once

#include "judge/analysis/model.h"
#include "judge/timeline/timeline.h"

#define NO_ITEM G_MAXUINT

typedef struct {
    Words *words;
    const Replay *replay;
    Timeline *timeline;
    NodeId first;
    NodeId end;
    GArray *nodes;       // NodeId: those in that range, each after its predecessors
    Interval *op_times;  // by OpId
    uint64_t *node_ends; // from `first`
    guint *item_at;      // likewise; all nodes of a callback have its item
    GArray *item_nodes;  // NodeId, by item
} Drawing;

static inline bool drawing_holds(const Drawing *drawing, NodeId node)
{
    return node >= drawing->first && node < drawing->end;
}

static inline guint drawing_item_at(const Drawing *drawing, NodeId node)
{
    return drawing_holds(drawing, node) ? drawing->item_at[node - drawing->first] : NO_ITEM;
}

static inline const char *drawing_keep(const Drawing *drawing, const char *text)
{
    return g_string_chunk_insert_const(drawing->timeline->strings, text);
}

// Fills in the times, and says where they come from.
void drawing_find_times(Drawing *drawing);

// Adds an arrow from each thing that an item waits for, with the reason.
void drawing_find_arrows(Drawing *drawing);
