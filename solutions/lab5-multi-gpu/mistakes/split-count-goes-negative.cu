// Shares are rounded up and the last is cut short, but one that starts past the end has a negative count.
// exercise: 2
// score: 10
// expect: the size is -4
#include "lab5.h"

void split(const float *h_in, float *h_out, int n, int devices, float *d_share[])
{
    cudaStream_t streams[MOST_DEVICES];
    for (int d = 0; d < devices; d++) {
        cudaSetDevice(d);
        cudaStreamCreateWithFlags(&streams[d], cudaStreamNonBlocking);
    }

    for (int d = 0; d < devices; d++) {
        int most = (n + devices - 1) / devices, first = d * most, count = min(most, n - first);
        if (count == 0)
            continue;
        size_t bytes = count * sizeof(float);
        cudaSetDevice(d);
        cudaMemcpyAsync(d_share[d], h_in + first, bytes, cudaMemcpyHostToDevice, streams[d]);
        square<<<blocks_for(count), THREADS, 0, streams[d]>>>(d_share[d], d_share[d], count);
        cudaMemcpyAsync(h_out + first, d_share[d], bytes, cudaMemcpyDeviceToHost, streams[d]);
    }

    for (int d = 0; d < devices; d++) {
        cudaStreamSynchronize(streams[d]);
        cudaStreamDestroy(streams[d]);
    }
}
