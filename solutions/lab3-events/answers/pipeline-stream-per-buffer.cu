// Four buffers, each with its own stream and used in place. Stream order gives every edge.
// exercise: 5
#include "lab3.h"

void pipeline(const float *h_in, float *h_out, int n, int chunk, float *d_in[2], float *d_out[2])
{
    float *buffers[4] = {d_in[0], d_in[1], d_out[0], d_out[1]};
    cudaStream_t streams[4];
    for (int b = 0; b < 4; b++)
        cudaStreamCreate(&streams[b]);
    for (int c = 0, first = 0; first < n; c++, first += chunk) {
        int b = c % 4, count = min(chunk, n - first);
        cudaMemcpyAsync(buffers[b], h_in + first, count * sizeof(float), cudaMemcpyDefault, streams[b]);
        square<<<blocks_for(count), THREADS, 0, streams[b]>>>(buffers[b], buffers[b], count);
        cudaMemcpyAsync(h_out + first, buffers[b], count * sizeof(float), cudaMemcpyDefault, streams[b]);
    }
    cudaEvent_t done;
    cudaEventCreate(&done);
    for (int b = 0; b < 4; b++) {
        cudaEventRecord(done, streams[b]);
        do
            do_host_work();
        while (cudaEventQuery(done) != cudaSuccess);
        cudaStreamDestroy(streams[b]);
    }
    cudaEventDestroy(done);
}
