// The nodes are added in the right order, which orders nothing.
// exercise: 5
// score: 2
// expect: `scale` may read d_x before the copy has written it
// expect: this counts once the step that writes d_y follows the one that fills d_x
#include "lab6.h"

static void add_kernel(cudaGraph_t graph, void *kernel, void **arguments, int n)
{
    cudaKernelNodeParams launch = {};
    launch.func = kernel;
    launch.gridDim = dim3(blocks_for(n));
    launch.blockDim = dim3(THREADS);
    launch.kernelParams = arguments;
    cudaGraphNode_t node;
    cudaGraphAddKernelNode(&node, graph, NULL, 0, &launch);
}

cudaGraphExec_t build_by_hand(const float *h_in, float *h_out, float *h_side, float *d_x, float *d_y,
                              float *d_z, int n)
{
    size_t bytes = n * sizeof(float);
    float factor = 3.0f;
    void *scale_arguments[] = {&d_x, &d_y, &n, &factor};
    void *square_arguments[] = {&d_x, &d_z, &n};
    void *smooth_arguments[] = {&d_y, &d_x, &n};

    cudaGraph_t graph;
    cudaGraphNode_t copied;
    cudaGraphCreate(&graph, 0);
    cudaGraphAddMemcpyNode1D(&copied, graph, NULL, 0, d_x, h_in, bytes, cudaMemcpyHostToDevice);
    add_kernel(graph, (void *)scale, scale_arguments, n);
    add_kernel(graph, (void *)square, square_arguments, n);
    add_kernel(graph, (void *)smooth, smooth_arguments, n);
    cudaGraphAddMemcpyNode1D(&copied, graph, NULL, 0, h_side, d_z, bytes, cudaMemcpyDeviceToHost);
    cudaGraphAddMemcpyNode1D(&copied, graph, NULL, 0, h_out, d_x, bytes, cudaMemcpyDeviceToHost);

    cudaGraphExec_t exec = NULL;
    cudaGraphInstantiate(&exec, graph, 0);
    cudaGraphDestroy(graph);
    return exec;
}
