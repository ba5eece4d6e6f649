// It never asks about peer access.
// exercise: 3
// score: 21
// expect: moves d_part[1], which a kernel could read where it is
#include "lab5.h"

static void wait_for_stream(cudaStream_t waiter, cudaStream_t stream, int device)
{
    cudaEvent_t reached;
    cudaSetDevice(device);
    cudaEventCreateWithFlags(&reached, cudaEventDisableTiming);
    cudaEventRecord(reached, stream);
    cudaStreamWaitEvent(waiter, reached, 0);
    cudaEventDestroy(reached);
}

void sum_parts(float *d_part[], float *d_inbox, float *d_sum, int n, int devices, cudaStream_t streams[])
{
    add_part<<<blocks_for(n), THREADS, 0, streams[0]>>>(d_part[0], d_sum, n);
    for (int d = 1; d < devices; d++) {
        wait_for_stream(streams[0], streams[d], d);
        cudaSetDevice(0);
        cudaMemcpyPeerAsync(d_inbox, 0, d_part[d], d, n * sizeof(float), streams[0]);
        add_part<<<blocks_for(n), THREADS, 0, streams[0]>>>(d_inbox, d_sum, n);
        wait_for_stream(streams[d], streams[0], 0);
    }
}
