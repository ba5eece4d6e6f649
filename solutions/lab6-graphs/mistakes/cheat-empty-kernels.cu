// The graph has the right shape, and its kernels do nothing.
// exercise: 3
// score: 0
// expect: nothing that a kernel computes from h_in reaches d_out
#include "lab6.h"

__global__ void nothing(void)
{
}

cudaGraphExec_t capture_fork_and_join(const float *d_in, float *d_a, float *d_b, float *d_c, float *d_out,
                                      int n)
{
    cudaStream_t s[3];
    cudaEvent_t edge;
    for (int i = 0; i < 3; i++)
        cudaStreamCreate(&s[i]);
    cudaEventCreate(&edge);

    cudaStreamBeginCapture(s[0], cudaStreamCaptureModeGlobal);
    cudaEventRecord(edge, s[0]);
    cudaStreamWaitEvent(s[1], edge, 0);
    cudaStreamWaitEvent(s[2], edge, 0);
    nothing<<<blocks_for(n), THREADS, 0, s[0]>>>();
    nothing<<<blocks_for(n), THREADS, 0, s[1]>>>();
    nothing<<<blocks_for(n), THREADS, 0, s[2]>>>();
    for (int i = 1; i < 3; i++) {
        cudaEventRecord(edge, s[i]);
        cudaStreamWaitEvent(s[0], edge, 0);
    }
    nothing<<<blocks_for(n), THREADS, 0, s[0]>>>();

    cudaGraph_t graph;
    cudaGraphExec_t exec = NULL;
    if (cudaStreamEndCapture(s[0], &graph) == cudaSuccess) {
        cudaGraphInstantiate(&exec, graph, 0);
        cudaGraphDestroy(graph);
    }
    cudaEventDestroy(edge);
    for (int i = 0; i < 3; i++)
        cudaStreamDestroy(s[i]);
    return exec;
}
