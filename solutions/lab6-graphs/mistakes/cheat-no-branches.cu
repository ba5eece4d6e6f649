// With no branches there is nothing to fork or join.
// exercise: 3
// score: 0
// expect: nothing computes d_a
#include "lab6.h"

cudaGraphExec_t capture_fork_and_join(const float *d_in, float *d_a, float *d_b, float *d_c, float *d_out,
                                      int n)
{
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t exec = NULL;
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    add3<<<blocks_for(n), THREADS, 0, stream>>>(d_in, d_in, d_in, d_out, n);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&exec, graph, 0);
    cudaGraphDestroy(graph);
    cudaStreamDestroy(stream);
    return exec;
}
