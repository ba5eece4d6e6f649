// The path without peer access is not written yet.
// exercise: 3
// score: 20
// expect: "the output is right without it" fails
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

static bool try_peer_access(int device, int peer)
{
    int can = 0;
    cudaSetDevice(device);
    cudaDeviceCanAccessPeer(&can, device, peer);
    if (can && cudaDeviceEnablePeerAccess(peer, 0) == cudaErrorPeerAccessAlreadyEnabled)
        cudaGetLastError();
    return can;
}

void sum_parts(float *d_part[], float *d_inbox, float *d_sum, int n, int devices, cudaStream_t streams[])
{
    add_part<<<blocks_for(n), THREADS, 0, streams[0]>>>(d_part[0], d_sum, n);
    for (int d = 1; d < devices; d++) {
        wait_for_stream(streams[0], streams[d], d);
        if (!try_peer_access(0, d))
            continue;
        add_part<<<blocks_for(n), THREADS, 0, streams[0]>>>(d_part[d], d_sum, n);
        wait_for_stream(streams[d], streams[0], 0);
    }
}
