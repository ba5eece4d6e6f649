// The records name no stream, so each is a barrier.
// exercise: 2
// score: 10
// expect: note[lost-overlap]
// expect: uses the default stream
#include "lab3.h"

float time_kernels(const float *h_in, float *h_out, float *d_data, int n, cudaStream_t stream)
{
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);

    size_t bytes = n * sizeof(float);
    cudaMemcpyAsync(d_data, h_in, bytes, cudaMemcpyHostToDevice, stream);
    cudaEventRecord(start);
    scale<<<blocks_for(n), THREADS, 0, stream>>>(d_data, d_data, n, 2.0f);
    square<<<blocks_for(n), THREADS, 0, stream>>>(d_data, d_data, n);
    cudaEventRecord(stop);
    cudaMemcpyAsync(h_out, d_data, bytes, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);

    float milliseconds = 0.0f;
    cudaEventElapsedTime(&milliseconds, start, stop);
    cudaEventDestroy(start);
    cudaEventDestroy(stop);
    return milliseconds;
}
