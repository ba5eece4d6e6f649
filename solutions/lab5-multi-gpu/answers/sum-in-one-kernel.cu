// One kernel adds all the parts. Without peer access, cudaMemcpyPeer brings them over.
// exercise: 3
#include "lab5.h"

struct Parts {
    const float *at[MOST_DEVICES];
};

__global__ void add_all(Parts parts, int count, float *sum, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int d = 0; d < count && i < n; d++)
        sum[i] += parts.at[d][i];
}

void sum_parts(float *d_part[], float *d_inbox, float *d_sum, int n, int devices, cudaStream_t streams[])
{
    Parts parts = {{d_part[0]}};
    cudaEvent_t event;
    for (int d = 1; d < devices; d++) {
        int can;
        cudaDeviceCanAccessPeer(&can, 0, d);
        parts.at[d] = can ? d_part[d] : d_inbox + d * n;
        if (can) {
            cudaSetDevice(d);
            cudaEventCreate(&event);
            cudaEventRecord(event, streams[d]);
            cudaSetDevice(0);
            cudaDeviceEnablePeerAccess(d, 0);
            cudaStreamWaitEvent(streams[0], event, 0);
            cudaEventDestroy(event);
        } else {
            cudaMemcpyPeer(d_inbox + d * n, 0, d_part[d], d, n * sizeof(float));
        }
    }
    add_all<<<blocks_for(n), THREADS, 0, streams[0]>>>(parts, devices, d_sum, n);
    cudaEventCreate(&event);
    cudaEventRecord(event, streams[0]);
    for (int d = 1; d < devices; d++)
        cudaStreamWaitEvent(streams[d], event, 0);
    cudaEventDestroy(event);
}
