// The stop event is passed first.
// exercise: 2
// score: 1
// expect: the two events are swapped
#include "lab3.h"

float time_kernels(const float *h_in, float *h_out, float *d_data, int n, cudaStream_t stream)
{
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);

    size_t bytes = n * sizeof(float);
    cudaMemcpyAsync(d_data, h_in, bytes, cudaMemcpyHostToDevice, stream);
    cudaEventRecord(start, stream);
    scale<<<blocks_for(n), THREADS, 0, stream>>>(d_data, d_data, n, 2.0f);
    square<<<blocks_for(n), THREADS, 0, stream>>>(d_data, d_data, n);
    cudaEventRecord(stop, stream);
    cudaMemcpyAsync(h_out, d_data, bytes, cudaMemcpyDeviceToHost, stream);

    float milliseconds = 0.0f;
    cudaStreamSynchronize(stream);
    cudaEventElapsedTime(&milliseconds, stop, start);
    cudaEventDestroy(start);
    cudaEventDestroy(stop);
    return milliseconds;
}
