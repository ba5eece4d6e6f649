// Adding nodes to a graph, and changing what they do: in the graph, or in an executable graph made from it.
#include "runtime/cuda/allocation.h"
#include "runtime/cuda/copies.h"
#include "runtime/cuda/graphs.h"
#include "runtime/cuda/launches.h"

// The parameters that every cudaGraphAdd...Node starts with.
#define NEW_NODE cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count

static cudaError_t add_node(NEW_NODE, enum cudaGraphNodeType type, const Work *work)
{
    REQUIRE_POINTER(node);
    TRY(handle_check(graph, HANDLE_GRAPH));
    REQUIRE(count == 0 || after != NULL, cudaErrorInvalidValue, "the dependencies are missing");
    for (size_t i = 0; i < count; i++) {
        TRY(handle_check(after[i], HANDLE_GRAPH_NODE));
        REQUIRE(((WorkNode *)after[i])->graph == (WorkGraph *)graph, cudaErrorInvalidValue,
                "a dependency belongs to another graph");
    }
    WorkNode *added = workgraph_add((WorkGraph *)graph, work, (WorkNode *const *)after, count);
    added->type = type;
    RETURN_VALUE(node, (cudaGraphNode_t)added);
}

static cudaError_t check_type(const void *node, enum cudaGraphNodeType type)
{
    TRY(handle_check(node, HANDLE_GRAPH_NODE));
    REQUIRE(((const WorkNode *)node)->type == type, cudaErrorInvalidValue, "the node is of another type");
    return cudaSuccess;
}

// With no `exec`, the node itself changes.
static cudaError_t set_node(cudaGraphExec_t exec, cudaGraphNode_t handle, enum cudaGraphNodeType type,
                            const Work *work)
{
    WorkNode *node = (WorkNode *)handle;
    if (exec != NULL)
        TRY(graph_exec_find_node(exec, handle, &node));
    TRY(check_type(node, type));
    worknode_set_work(node, work);
    return cudaSuccess;
}

// Defines the three calls of one kind of node. `describe` fills in `work` from the `...` parameters.
#define NODE_CALLS(add, set, exec_set, type, describe, ...)                                                  \
    cudaError_t add(NEW_NODE, __VA_ARGS__)                                                                   \
    {                                                                                                        \
        API_CALL;                                                                                            \
        g_auto(Work) work = {.kind = OP_MARKER};                                                             \
        TRY(describe);                                                                                       \
        return add_node(node, graph, after, count, type, &work);                                             \
    }                                                                                                        \
    cudaError_t set(cudaGraphNode_t node, __VA_ARGS__)                                                       \
    {                                                                                                        \
        API_CALL;                                                                                            \
        g_auto(Work) work = {.kind = OP_MARKER};                                                             \
        TRY(describe);                                                                                       \
        return set_node(NULL, node, type, &work);                                                            \
    }                                                                                                        \
    cudaError_t exec_set(cudaGraphExec_t exec, cudaGraphNode_t node, __VA_ARGS__)                            \
    {                                                                                                        \
        API_CALL;                                                                                            \
        g_auto(Work) work = {.kind = OP_MARKER};                                                             \
        TRY(handle_check(exec, HANDLE_GRAPH_EXEC));                                                          \
        TRY(describe);                                                                                       \
        return set_node(exec, node, type, &work);                                                            \
    }

static cudaError_t describe_fill(const struct cudaMemsetParams *fill, Work *work)
{
    REQUIRE_POINTER(fill);
    unsigned element = fill->elementSize;
    REQUIRE(element == 1 || element == 2 || element == 4, cudaErrorInvalidValue,
            "an element has 1, 2 or 4 bytes");
    return fill_describe((Rows){(uintptr_t)fill->dst, fill->pitch, fill->width * element, fill->height},
                         fill->value, element, work);
}

static cudaError_t describe_host(const struct cudaHostNodeParams *host, Work *work)
{
    REQUIRE(host != NULL && host->fn != NULL, cudaErrorInvalidValue, "the function is missing");
    *work = (Work){OP_CALLBACK, .callback = {.function = host->fn, .data = host->userData}};
    return cudaSuccess;
}

static cudaError_t describe_event(cudaEvent_t event, OpKind kind, Work *work)
{
    TRY(handle_check(event, HANDLE_EVENT));
    *work = (Work){kind, .event = ((Event *)event)->id};
    return cudaSuccess;
}

static cudaError_t describe_symbol_copy(const void *symbol, const void *other, size_t size, size_t offset,
                                        enum cudaMemcpyKind kind, bool to_symbol, Work *work)
{
    Rows variable, memory = one_row(other, size);
    TRY(symbol_rows(symbol, offset, size, &variable));
    return copy_describe(to_symbol ? variable : memory, to_symbol ? memory : variable, kind, work);
}

NODE_CALLS(cudaGraphAddKernelNode, cudaGraphKernelNodeSetParams, cudaGraphExecKernelNodeSetParams,
           cudaGraphNodeTypeKernel, launch_describe(parameters, &work),
           const struct cudaKernelNodeParams *parameters)
NODE_CALLS(cudaGraphAddMemcpyNode, cudaGraphMemcpyNodeSetParams, cudaGraphExecMemcpyNodeSetParams,
           cudaGraphNodeTypeMemcpy, copy_describe_3d(parameters, &work),
           const struct cudaMemcpy3DParms *parameters)
NODE_CALLS(cudaGraphAddMemcpyNode1D, cudaGraphMemcpyNodeSetParams1D, cudaGraphExecMemcpyNodeSetParams1D,
           cudaGraphNodeTypeMemcpy, copy_describe(one_row(to, size), one_row(from, size), kind, &work),
           void *to, const void *from, size_t size, enum cudaMemcpyKind kind)
NODE_CALLS(cudaGraphAddMemcpyNodeToSymbol, cudaGraphMemcpyNodeSetParamsToSymbol,
           cudaGraphExecMemcpyNodeSetParamsToSymbol, cudaGraphNodeTypeMemcpy,
           describe_symbol_copy(symbol, from, size, offset, kind, true, &work), const void *symbol,
           const void *from, size_t size, size_t offset, enum cudaMemcpyKind kind)
NODE_CALLS(cudaGraphAddMemcpyNodeFromSymbol, cudaGraphMemcpyNodeSetParamsFromSymbol,
           cudaGraphExecMemcpyNodeSetParamsFromSymbol, cudaGraphNodeTypeMemcpy,
           describe_symbol_copy(symbol, to, size, offset, kind, false, &work), void *to, const void *symbol,
           size_t size, size_t offset, enum cudaMemcpyKind kind)
NODE_CALLS(cudaGraphAddMemsetNode, cudaGraphMemsetNodeSetParams, cudaGraphExecMemsetNodeSetParams,
           cudaGraphNodeTypeMemset, describe_fill(parameters, &work),
           const struct cudaMemsetParams *parameters)
NODE_CALLS(cudaGraphAddHostNode, cudaGraphHostNodeSetParams, cudaGraphExecHostNodeSetParams,
           cudaGraphNodeTypeHost, describe_host(parameters, &work),
           const struct cudaHostNodeParams *parameters)
NODE_CALLS(cudaGraphAddEventRecordNode, cudaGraphEventRecordNodeSetEvent,
           cudaGraphExecEventRecordNodeSetEvent, cudaGraphNodeTypeEventRecord,
           describe_event(event, OP_RECORD_EVENT, &work), cudaEvent_t event)
NODE_CALLS(cudaGraphAddEventWaitNode, cudaGraphEventWaitNodeSetEvent, cudaGraphExecEventWaitNodeSetEvent,
           cudaGraphNodeTypeWaitEvent, describe_event(event, OP_WAIT_EVENT, &work), cudaEvent_t event)

cudaError_t cudaGraphAddEmptyNode(NEW_NODE)
{
    API_CALL;
    return add_node(node, graph, after, count, cudaGraphNodeTypeEmpty, &(Work){.kind = OP_MARKER});
}

cudaError_t cudaGraphAddChildGraphNode(NEW_NODE, cudaGraph_t child)
{
    API_CALL;
    TRY(handle_check(child, HANDLE_GRAPH));
    WorkGraph *clone = workgraph_clone((WorkGraph *)child);
    TRY(add_node(node, graph, after, count, cudaGraphNodeTypeGraph, &(Work){.kind = OP_MARKER}));
    RETURN_VALUE(&((WorkNode *)*node)->child, clone);
}

cudaError_t cudaGraphAddMemAllocNode(NEW_NODE, struct cudaMemAllocNodeParams *parameters)
{
    API_CALL;
    REQUIRE(parameters != NULL && parameters->bytesize > 0, cudaErrorInvalidValue, "the size is missing");
    REQUIRE_DEVICE(parameters->poolProps.location.id);
    Allocation shape = {.kind = MEMORY_STREAM_ORDERED,
                        .device = parameters->poolProps.location.id,
                        .in_graph = true,
                        .freed = true},
               *allocation;
    TRY(allocation_create(shape, parameters->bytesize, &allocation));
    parameters->dptr = (void *)allocation->range.start;
    return add_node(node, graph, after, count, cudaGraphNodeTypeMemAlloc,
                    &(Work){OP_ALLOCATE, .allocation = allocation});
}

cudaError_t cudaGraphAddMemFreeNode(NEW_NODE, void *pointer)
{
    API_CALL;
    Allocation *allocation;
    TRY(allocation_find_in_graph(pointer, &allocation));
    return add_node(node, graph, after, count, cudaGraphNodeTypeMemFree,
                    &(Work){OP_FREE, .allocation = allocation});
}

// The argument pointers lead into the node's own copy, which stays valid for the rest of the run.
cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, struct cudaKernelNodeParams *parameters)
{
    API_CALL;
    TRY(check_type(node, cudaGraphNodeTypeKernel));
    const Launch *launch = &((WorkNode *)node)->work.launch;
    const PtxKernel *ptx = launch->kernel->ptx;
    const uint8_t *packed = g_bytes_get_data(g_bytes_ref(launch->arguments), NULL);
    void **arguments = g_new(void *, ptx->parameter_count);
    for (uint32_t i = 0; i < ptx->parameter_count; i++)
        arguments[i] = (void *)(packed + ptx->parameters[i].offset);
    RETURN_VALUE(parameters,
                 ((struct cudaKernelNodeParams){(void *)launch->kernel->host_function, launch->grid,
                                                launch->block, launch->shared_bytes, arguments, NULL}));
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t exec, cudaGraphNode_t handle, unsigned enabled)
{
    API_CALL;
    WorkNode *node;
    TRY(graph_exec_find_node(exec, handle, &node));
    RETURN_VALUE(&node->disabled, enabled == 0);
}
