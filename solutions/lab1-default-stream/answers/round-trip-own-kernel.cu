// A kernel of the student's own, and a wait that is not needed.
// exercise: 2
#include "lab1.h"

__global__ void strided_saxpy(const float *x, float *y, int n, float a)
{
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        y[i] += a * x[i];
}

void round_trip(const float *x, float *y, int n, float a)
{
    size_t bytes = n * sizeof(float);
    float *d_x, *d_y;
    cudaMalloc(&d_x, bytes);
    cudaMalloc(&d_y, bytes);

    cudaMemcpy(d_x, x, bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(d_y, y, bytes, cudaMemcpyHostToDevice);
    strided_saxpy<<<1, THREADS>>>(d_x, d_y, n, a);
    cudaDeviceSynchronize();
    cudaMemcpy(y, d_y, bytes, cudaMemcpyDeviceToHost);

    cudaFree(d_x);
    cudaFree(d_y);
}
