// The host waits for each device before it starts the next.
// exercise: 2
// score: 11
// expect: on device 0 cannot overlap
// expect: note[lost-overlap]
#include "lab5.h"

static int share_start(int n, int devices, int d)
{
    return (long long)n * d / devices;
}

void split(const float *h_in, float *h_out, int n, int devices, float *d_share[])
{
    cudaStream_t streams[MOST_DEVICES];
    for (int d = 0; d < devices; d++) {
        cudaSetDevice(d);
        cudaStreamCreateWithFlags(&streams[d], cudaStreamNonBlocking);
    }

    for (int d = 0; d < devices; d++) {
        int first = share_start(n, devices, d), count = share_start(n, devices, d + 1) - first;
        size_t bytes = count * sizeof(float);
        if (count == 0)
            continue;
        cudaSetDevice(d);
        cudaMemcpyAsync(d_share[d], h_in + first, bytes, cudaMemcpyHostToDevice, streams[d]);
        square<<<blocks_for(count), THREADS, 0, streams[d]>>>(d_share[d], d_share[d], count);
        cudaMemcpyAsync(h_out + first, d_share[d], bytes, cudaMemcpyDeviceToHost, streams[d]);
        cudaStreamSynchronize(streams[d]);
    }

    for (int d = 0; d < devices; d++) {
        cudaStreamDestroy(streams[d]);
    }
}
