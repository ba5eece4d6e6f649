// CUDA graphs: recorded work and the edges between it. A launch submits each node as an ordinary operation.
#pragma once

#include "runtime/cuda/handles.h"

typedef struct WorkGraph WorkGraph;

typedef struct WorkNode {
    WorkGraph *graph;
    enum cudaGraphNodeType type;
    Work work;
    WorkGraph *child;
    GPtrArray *after;                // WorkNode
    const struct WorkNode *original; // in a clone
    bool disabled;
} WorkNode;

struct WorkGraph {
    GPtrArray *nodes;
};

WorkGraph *workgraph_new(void);
WorkGraph *workgraph_clone(const WorkGraph *graph);
void workgraph_destroy(WorkGraph *graph);

WorkNode *workgraph_add(WorkGraph *graph, const Work *work, WorkNode *const *after, size_t count);
void worknode_set_work(WorkNode *node, const Work *work); // as of the current call
WorkNode *workgraph_find_clone(const WorkGraph *clone, const void *original);

// The nodes, each after those that it depends on. NULL if the edges form a cycle.
GPtrArray *workgraph_sorted(const WorkGraph *graph);

// The node of an executable graph that was made from `original`.
cudaError_t graph_exec_find_node(cudaGraphExec_t handle, cudaGraphNode_t original, WorkNode **node);
