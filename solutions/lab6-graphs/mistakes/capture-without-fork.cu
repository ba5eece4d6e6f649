// With no upload to wait for, the fork is dropped. The side streams never enter the capture.
// exercise: 3
// score: 0
// expect: runs at once, and is not in the graph; its stream is in no capture
#include "lab6.h"

cudaGraphExec_t capture_fork_and_join(const float *d_in, float *d_a, float *d_b, float *d_c, float *d_out,
                                      int n)
{
    cudaStream_t s[3];
    cudaEvent_t edge;
    for (int i = 0; i < 3; i++)
        cudaStreamCreate(&s[i]);
    cudaEventCreate(&edge);

    cudaStreamBeginCapture(s[0], cudaStreamCaptureModeGlobal);
    scale<<<blocks_for(n), THREADS, 0, s[0]>>>(d_in, d_a, n, 0.5f);
    square<<<blocks_for(n), THREADS, 0, s[1]>>>(d_in, d_b, n);
    smooth<<<blocks_for(n), THREADS, 0, s[2]>>>(d_in, d_c, n);
    for (int i = 1; i < 3; i++) {
        cudaEventRecord(edge, s[i]);
        cudaStreamWaitEvent(s[0], edge, 0);
    }
    add3<<<blocks_for(n), THREADS, 0, s[0]>>>(d_a, d_b, d_c, d_out, n);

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
