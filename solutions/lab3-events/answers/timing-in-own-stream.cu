// A stream of its own, one fused kernel, and a poll for the end.
// exercise: 2
#include "lab3.h"

__global__ void scale_and_square(float *data, int n)
{
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        data[i] = 4 * data[i] * data[i];
}

float time_kernels(const float *h_in, float *h_out, float *d_data, int n, cudaStream_t stream)
{
    cudaStream_t own;
    cudaEvent_t marks[2];
    cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking);
    cudaEventCreate(&marks[0]);
    cudaEventCreate(&marks[1]);
    cudaMemcpyAsync(d_data, h_in, n * sizeof(float), cudaMemcpyHostToDevice, own);
    cudaEventRecord(marks[0], own);
    scale_and_square<<<1, THREADS, 0, own>>>(d_data, n);
    cudaEventRecord(marks[1], own);
    float milliseconds;
    cudaEventSynchronize(marks[1]);
    cudaEventElapsedTime(&milliseconds, marks[0], marks[1]);
    cudaMemcpyAsync(h_out, d_data, n * sizeof(float), cudaMemcpyDeviceToHost, own);
    while (cudaStreamQuery(own) != cudaSuccess)
        continue;
    return milliseconds;
}
