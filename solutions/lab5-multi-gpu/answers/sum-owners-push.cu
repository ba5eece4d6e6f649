// Each device adds or copies its part to device 0 in its own stream, and one after the other.
// exercise: 3
#include "lab5.h"

static void hand_over(cudaStream_t from, int device, cudaStream_t to)
{
    cudaEvent_t done;
    cudaSetDevice(device);
    cudaEventCreate(&done);
    cudaEventRecord(done, from);
    cudaStreamWaitEvent(to, done, 0);
    cudaEventDestroy(done);
}

void sum_parts(float *d_part[], float *d_inbox, float *d_sum, int n, int devices, cudaStream_t streams[])
{
    add_part<<<blocks_for(n), THREADS, 0, streams[0]>>>(d_part[0], d_sum, n);
    for (int d = 1; d < devices; d++) {
        cudaSetDevice(d);
        if (cudaDeviceEnablePeerAccess(0, 0) == cudaSuccess) {
            hand_over(streams[0], 0, streams[d]);
            cudaSetDevice(d);
            add_part<<<blocks_for(n), THREADS, 0, streams[d]>>>(d_part[d], d_sum, n);
            hand_over(streams[d], d, streams[0]);
        } else {
            cudaMemcpyAsync(d_inbox + d * n, d_part[d], n * sizeof(float), cudaMemcpyDefault, streams[d]);
            hand_over(streams[d], d, streams[0]);
            cudaSetDevice(0);
            add_part<<<blocks_for(n), THREADS, 0, streams[0]>>>(d_inbox + d * n, d_sum, n);
        }
    }
}
