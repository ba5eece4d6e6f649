// Every event is made on device 0, whichever stream it is recorded in.
// exercise: 3
// score: 9
// expect: error[wrong-device]: cudaEventRecord fails
// expect: the event belongs to device 0 and the stream to device 1
#include "lab5.h"

static void wait_for_stream(cudaStream_t waiter, cudaStream_t stream)
{
    cudaEvent_t reached;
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
        wait_for_stream(streams[0], streams[d]);
        const float *part = d_part[d];
        if (!try_peer_access(0, d)) {
            cudaMemcpyPeerAsync(d_inbox, 0, d_part[d], d, n * sizeof(float), streams[0]);
            part = d_inbox;
        }
        add_part<<<blocks_for(n), THREADS, 0, streams[0]>>>(part, d_sum, n);
        wait_for_stream(streams[d], streams[0]);
    }
}
