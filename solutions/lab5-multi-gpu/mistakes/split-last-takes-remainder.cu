// The last device takes the whole remainder, which can be more than its buffer holds.
// exercise: 2
// score: 0
// expect: writes past the end of d_share[3]
#include "lab5.h"

void split(const float *h_in, float *h_out, int n, int devices, float *d_share[])
{
    cudaStream_t streams[MOST_DEVICES];
    for (int d = 0; d < devices; d++) {
        cudaSetDevice(d);
        cudaStreamCreateWithFlags(&streams[d], cudaStreamNonBlocking);
    }

    for (int d = 0; d < devices; d++) {
        int first = d * (n / devices), count = d == devices - 1 ? n - first : n / devices;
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
