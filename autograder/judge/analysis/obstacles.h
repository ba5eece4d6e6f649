// Why two nodes cannot overlap: the chain of calls that puts one before the other, and the link at fault.
#pragma once

#include "judge/analysis/replay.h"

#define ALL_LINES UINT32_MAX // as a culprit: the waits of several lines together

// How a link comes to follow the one before it.
typedef enum {
    LINK_NONE,
    LINK_FIRST,
    LINK_SAME_STREAM,
    LINK_GRAPH_EDGE,
    LINK_ISSUED_LATER,
    LINK_EVENT,
    LINK_DEFAULT_STREAM,
    LINK_PEER_COPY,
    LINK_HOST_WAIT,
    LINK_UNPROMISED_WAIT,
    LINK_THREADS,
    LINK_KIND_COUNT
} LinkKind;

typedef struct {
    LinkKind kind;
    NodeId node;
} Link;

typedef enum {
    // No wait lies between the two.
    OBSTACLE_ONE_STREAM,
    OBSTACLE_BOTH_IN_DEFAULT_STREAM,
    OBSTACLE_GRAPH_EDGES,
    // A wait does.
    OBSTACLE_EVENT,
    OBSTACLE_DEFAULT_STREAM,
    OBSTACLE_LABS_DEFAULT_STREAM,
    OBSTACLE_PEER_COPY,
    OBSTACLE_PAGEABLE_COPY,
    OBSTACLE_SYNCHRONOUS_COPY,
    OBSTACLE_UNPROMISED_WAIT,
    OBSTACLE_HOST_WAIT,
    OBSTACLE_THREADS,
    OBSTACLE_COUNT
} Obstacle;

typedef struct {
    NodeId first, second;
    SiteId culprit; // the line that is known to be at fault, ALL_LINES, or 0
    uint64_t count;
    GArray *links;
    guint headline; // the link most likely at fault
    Obstacle obstacle;
    Place wait;          // the one that is the obstacle, or else `second` with no line
    GArray *other_waits; // Place: those at fault that are no link
} LostOverlap;

// Can the two run at the same time, with the waits that drivers make counted in?
bool overlap_is_possible(const Replay *replay, NodeId a, NodeId b);

LostOverlap *lost_overlap_new(const Replay *replay, NodeId first, NodeId second, SiteId culprit);
void lost_overlap_free(LostOverlap *loss);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LostOverlap, lost_overlap_free)
