// One chunk in one stream has no race, and is no pipeline.
// exercise: 5
// score: 0
// expect: nothing writes chunk 1 of h_out
#include "lab3.h"

void pipeline(const float *h_in, float *h_out, int n, int chunk, float *d_in[2], float *d_out[2])
{
    cudaStream_t stream;
    cudaEvent_t done;
    cudaStreamCreate(&stream);
    cudaEventCreate(&done);
    int count = min(chunk, n);
    cudaMemcpyAsync(d_in[0], h_in, count * sizeof(float), cudaMemcpyHostToDevice, stream);
    square<<<blocks_for(count), THREADS, 0, stream>>>(d_in[0], d_out[0], count);
    cudaMemcpyAsync(h_out, d_out[0], count * sizeof(float), cudaMemcpyDeviceToHost, stream);
    cudaEventRecord(done, stream);
    while (cudaEventQuery(done) == cudaErrorNotReady)
        do_host_work();
    cudaEventDestroy(done);
    cudaStreamDestroy(stream);
}
