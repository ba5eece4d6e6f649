// Joins the streams, and does each step of all the chains in one launch.
// exercise: 4
#include "lab4.h"

void run_chains(float *d_data, int n, int chains, int steps, const cudaStream_t *streams)
{
    cudaEvent_t edge;
    cudaEventCreateWithFlags(&edge, cudaEventDisableTiming);
    for (int c = 1; c < chains; c++) {
        cudaEventRecord(edge, streams[c]);
        cudaStreamWaitEvent(streams[0], edge, 0);
    }
    for (int step = 0; step < steps; step++)
        slow_step<<<blocks_for(chains * n), THREADS, 0, streams[0]>>>(d_data, chains * n);
    cudaEventRecord(edge, streams[0]);
    for (int c = 1; c < chains; c++)
        cudaStreamWaitEvent(streams[c], edge, 0);
    cudaEventDestroy(edge);
}
