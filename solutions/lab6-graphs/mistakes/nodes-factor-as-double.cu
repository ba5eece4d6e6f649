// The factor is a double, and `scale` takes its first four bytes for a float.
// exercise: 5
// score: 15
// expect: is the factor that `scale` is given a float?
#include "lab6.h"

// Adds a kernel with a thread for each of n elements, behind `count` other nodes.
static cudaGraphNode_t add_kernel(cudaGraph_t graph, const cudaGraphNode_t *after, size_t count, void *kernel,
                                  void **arguments, int n)
{
    cudaKernelNodeParams launch = {};
    launch.func = kernel;
    launch.gridDim = dim3(blocks_for(n));
    launch.blockDim = dim3(THREADS);
    launch.kernelParams = arguments;
    cudaGraphNode_t node;
    cudaGraphAddKernelNode(&node, graph, after, count, &launch);
    return node;
}

cudaGraphExec_t build_by_hand(const float *h_in, float *h_out, float *h_side, float *d_x, float *d_y,
                              float *d_z, int n)
{
    size_t bytes = n * sizeof(float);
    double factor = 3.0;
    void *scale_arguments[] = {&d_x, &d_y, &n, &factor};
    void *square_arguments[] = {&d_x, &d_z, &n};
    void *smooth_arguments[] = {&d_y, &d_x, &n};

    cudaGraph_t graph;
    cudaGraphNode_t uploaded, downloaded;
    cudaGraphCreate(&graph, 0);
    cudaGraphAddMemcpyNode1D(&uploaded, graph, NULL, 0, d_x, h_in, bytes, cudaMemcpyHostToDevice);
    cudaGraphNode_t scaled = add_kernel(graph, &uploaded, 1, (void *)scale, scale_arguments, n);
    cudaGraphNode_t squared = add_kernel(graph, &uploaded, 1, (void *)square, square_arguments, n);

    cudaGraphNode_t readers[] = {scaled, squared};
    cudaGraphNode_t smoothed = add_kernel(graph, readers, 2, (void *)smooth, smooth_arguments, n);
    cudaGraphAddMemcpyNode1D(&downloaded, graph, &squared, 1, h_side, d_z, bytes, cudaMemcpyDeviceToHost);
    cudaGraphAddMemcpyNode1D(&downloaded, graph, &smoothed, 1, h_out, d_x, bytes, cudaMemcpyDeviceToHost);

    cudaGraphExec_t exec = NULL;
    cudaGraphInstantiate(&exec, graph, 0);
    cudaGraphDestroy(graph);
    return exec;
}
