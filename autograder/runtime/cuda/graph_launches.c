// Executable graphs: instantiating, updating and launching.
#include "runtime/cuda/capture.h"
#include "runtime/cuda/graphs.h"
#include "runtime/schedule/scheduler.h"

typedef struct {
    WorkGraph *graph;
    unsigned long long flags;
    OpId last_launch;
} GraphExec;

static cudaError_t instantiate(cudaGraphExec_t *handle, cudaGraph_t graph, unsigned long long flags)
{
    REQUIRE_POINTER(handle);
    TRY(handle_check(graph, HANDLE_GRAPH));
    g_autoptr(GPtrArray) sorted = workgraph_sorted((WorkGraph *)graph);
    REQUIRE(sorted != NULL, cudaErrorInvalidValue, "the graph's edges form a cycle");
    GraphExec *exec = g_new(GraphExec, 1);
    *exec = (GraphExec){workgraph_clone((WorkGraph *)graph), flags, 0};
    handle_add(exec, HANDLE_GRAPH_EXEC);
    RETURN_VALUE(handle, (cudaGraphExec_t)exec);
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *exec, cudaGraph_t graph, unsigned long long flags)
{
    API_CALL;
    return instantiate(exec, graph, flags);
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *exec, cudaGraph_t graph, unsigned long long flags)
{
    API_CALL;
    return instantiate(exec, graph, flags);
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t exec)
{
    API_CALL;
    TRY(handle_check(exec, HANDLE_GRAPH_EXEC));
    workgraph_destroy(((GraphExec *)exec)->graph);
    handle_remove(exec);
    return cudaSuccess;
}

cudaError_t graph_exec_find_node(cudaGraphExec_t exec, cudaGraphNode_t original, WorkNode **node)
{
    TRY(handle_check(exec, HANDLE_GRAPH_EXEC));
    TRY(handle_check(original, HANDLE_GRAPH_NODE));
    *node = workgraph_find_clone(((GraphExec *)exec)->graph, original);
    REQUIRE(*node != NULL, cudaErrorInvalidValue, "the node is not from the graph that was instantiated");
    return cudaSuccess;
}

// Nodes pair up in the order in which they were added, and must have the same dependencies in the same order.
static enum cudaGraphExecUpdateResult compare_graphs(const WorkGraph *old, const WorkGraph *new)
{
    if (old->nodes->len != new->nodes->len)
        return cudaGraphExecUpdateErrorTopologyChanged;
    g_autoptr(GHashTable) twins = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < old->nodes->len; i++)
        g_hash_table_insert(twins, old->nodes->pdata[i], new->nodes->pdata[i]);
    for (guint i = 0; i < old->nodes->len; i++) {
        const WorkNode *was = old->nodes->pdata[i], *is = new->nodes->pdata[i];
        if (was->after->len != is->after->len)
            return cudaGraphExecUpdateErrorTopologyChanged;
        for (guint j = 0; j < was->after->len; j++)
            if (g_hash_table_lookup(twins, was->after->pdata[j]) != is->after->pdata[j])
                return cudaGraphExecUpdateErrorTopologyChanged;
        if (was->type != is->type)
            return cudaGraphExecUpdateErrorNodeTypeChanged;
    }
    return cudaGraphExecUpdateSuccess;
}

// Trying an update, and instantiating afresh if it fails, is the usual pattern and no mistake.
cudaError_t cudaGraphExecUpdate(cudaGraphExec_t handle, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo *info)
{
    API_CALL;
    TRY(handle_check(handle, HANDLE_GRAPH_EXEC));
    TRY(handle_check(graph, HANDLE_GRAPH));
    REQUIRE_POINTER(info);
    GraphExec *exec = (GraphExec *)handle;
    *info = (cudaGraphExecUpdateResultInfo){.result = compare_graphs(exec->graph, (WorkGraph *)graph)};
    if (info->result != cudaGraphExecUpdateSuccess)
        return api_decline(cudaErrorGraphExecUpdateFailure);
    WorkGraph *updated = workgraph_clone((WorkGraph *)graph);
    for (guint i = 0; i < updated->nodes->len; i++) {
        WorkNode *node = updated->nodes->pdata[i];
        const WorkNode *old = exec->graph->nodes->pdata[i];
        node->original = old->original;
        node->disabled = old->disabled;
    }
    workgraph_destroy(exec->graph);
    exec->graph = updated;
    return cudaSuccess;
}

// Submits a graph's nodes behind `start`, and returns the operations that it made.
static GArray *submit_nodes(const WorkGraph *graph, Placement placement, OpId start)
{
    g_autoptr(GPtrArray) sorted = workgraph_sorted(graph);
    g_autoptr(GHashTable) ops = g_hash_table_new(NULL, NULL);
    GArray *all = g_array_new(FALSE, FALSE, sizeof(OpId));
    for (guint i = 0; sorted != NULL && i < sorted->len; i++) {
        WorkNode *node = sorted->pdata[i];
        g_autoptr(GArray) after = g_array_new(FALSE, FALSE, sizeof(OpId));
        FOR_EACH_POINTER (const WorkNode, before, node->after)
            g_array_append_val(after, (OpId){GPOINTER_TO_UINT(g_hash_table_lookup(ops, before))});
        if (after->len == 0)
            g_array_append_val(after, start);
        Work marker = {OP_MARKER, .site = node->work.site, .caller = node->work.caller,
                       .name = node->work.name, .device = node->work.device};
        placement.after = after;
        if (node->work.kind == OP_KERNEL) // a node runs at the priority of the launch's stream
            node->work.launch.priority = placement.priority;
        OpId op = scheduler_submit(node->disabled ? &marker : &node->work, placement);
        if (node->child != NULL) {
            g_autoptr(GArray) inner = submit_nodes(node->child, placement, op);
            placement.after = g_array_append_val(inner, op);
            op = scheduler_submit(&marker, placement);
        }
        if (node->work.kind == OP_ALLOCATE || node->work.kind == OP_FREE)
            node->work.allocation->freed = node->work.kind == OP_FREE;
        g_hash_table_insert(ops, node, GUINT_TO_POINTER(op));
        g_array_append_val(all, op);
    }
    return all;
}

static cudaError_t check_allocations(const GraphExec *exec)
{
    FOR_EACH_POINTER (const WorkNode, node, exec->graph->nodes)
        REQUIRE(node->work.kind != OP_ALLOCATE || node->work.allocation->freed ||
                    (exec->flags & cudaGraphInstantiateFlagAutoFreeOnLaunch),
                cudaErrorInvalidValue,
                "memory that the graph allocated at its last launch has not been freed");
    return cudaSuccess;
}

// A launch is one item in its stream, between two markers. It also follows the same graph's last launch.
cudaError_t cudaGraphLaunch(cudaGraphExec_t exec_handle, cudaStream_t handle)
{
    API_CALL_ON(stream, handle);
    TRY(handle_check(exec_handle, HANDLE_GRAPH_EXEC));
    TRY(capture_refuse_stream(stream));
    GraphExec *exec = (GraphExec *)exec_handle;
    TRY(check_allocations(exec));
    Work marker = api_attribute((Work){.kind = OP_MARKER}, stream->device);
    g_autoptr(GArray) previous = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(OpId)),
                                                     &exec->last_launch, exec->last_launch != 0);
    OpId start = scheduler_submit(&marker, (Placement){stream->id, stream->priority, .after = previous});
    g_autoptr(GArray) nodes =
        submit_nodes(exec->graph, (Placement){stream->id, stream->priority, .graph_launch = start}, start);
    exec->last_launch = scheduler_submit(&marker, (Placement){stream->id, stream->priority, .after = nodes});
    return cudaSuccess;
}

cudaError_t cudaGraphUpload(cudaGraphExec_t exec, cudaStream_t handle)
{
    API_CALL_ON(stream, handle);
    TRY(handle_check(exec, HANDLE_GRAPH_EXEC));
    return stream_submit(stream, (Work){.kind = OP_MARKER});
}
