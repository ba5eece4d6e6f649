// The graph is destroyed while its nodes are still needed.
// exercise: 4
// score: 1
// expect: the graph node was never created, or has been destroyed
#include "lab6.h"

static cudaKernelNodeParams launch_of(void *kernel, void **arguments, int n)
{
    cudaKernelNodeParams launch = {};
    launch.func = kernel;
    launch.gridDim = dim3(blocks_for(n));
    launch.blockDim = dim3(THREADS);
    launch.kernelParams = arguments;
    return launch;
}

void sweep(const float *d_in, float *d_a, float *d_b, float *d_c, float *d_out, int n, const float *factors,
           int rows, cudaStream_t stream)
{
    float factor = factors[0], *d_row = d_out;
    void *scale_arguments[] = {&d_in, &d_a, &n, &factor};
    void *square_arguments[] = {&d_in, &d_b, &n};
    void *smooth_arguments[] = {&d_in, &d_c, &n};
    void *add_arguments[] = {&d_a, &d_b, &d_c, &d_row, &n};
    cudaKernelNodeParams launches[] = {
        launch_of((void *)scale, scale_arguments, n), launch_of((void *)square, square_arguments, n),
        launch_of((void *)smooth, smooth_arguments, n), launch_of((void *)add3, add_arguments, n)};

    cudaGraph_t graph;
    cudaGraphNode_t nodes[4];
    cudaGraphExec_t exec;
    cudaGraphCreate(&graph, 0);
    for (int i = 0; i < 3; i++)
        cudaGraphAddKernelNode(&nodes[i], graph, NULL, 0, &launches[i]);
    cudaGraphAddKernelNode(&nodes[3], graph, nodes, 3, &launches[3]);
    cudaGraphInstantiate(&exec, graph, 0);
    cudaGraphDestroy(graph);

    for (int r = 0; r < rows; r++) {
        factor = factors[r];
        d_row = d_out + r * n;
        cudaGraphExecKernelNodeSetParams(exec, nodes[0], &launches[0]);
        cudaGraphExecKernelNodeSetParams(exec, nodes[3], &launches[3]);
        cudaGraphLaunch(exec, stream);
    }
    cudaGraphExecDestroy(exec);
}
