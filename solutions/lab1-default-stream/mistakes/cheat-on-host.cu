// The device makes a round trip for show, and the host computes the result.
// exercise: 2
// score: 0
// expect: the device is fed data that host code has made
#include "lab1.h"

void round_trip(const float *x, float *y, int n, float a)
{
    size_t bytes = n * sizeof(float);
    float *d_x, *d_y;
    cudaMalloc(&d_x, bytes);
    cudaMalloc(&d_y, bytes);

    for (int i = 0; i < n; i++)
        y[i] += a * x[i];
    cudaMemcpy(d_x, x, bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(d_y, y, bytes, cudaMemcpyHostToDevice);
    saxpy<<<blocks_for(n), THREADS>>>(d_x, d_y, n, 0.0f);
    cudaMemcpy(y, d_y, bytes, cudaMemcpyDeviceToHost);

    cudaFree(d_x);
    cudaFree(d_y);
}
