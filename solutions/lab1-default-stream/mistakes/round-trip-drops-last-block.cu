// The number of blocks is rounded down.
// exercise: 2
// score: 5
// expect: y[768] is
#include "lab1.h"

void round_trip(const float *x, float *y, int n, float a)
{
    size_t bytes = n * sizeof(float);
    float *d_x, *d_y;
    cudaMalloc(&d_x, bytes);
    cudaMalloc(&d_y, bytes);

    cudaMemcpy(d_x, x, bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(d_y, y, bytes, cudaMemcpyHostToDevice);
    saxpy<<<n / THREADS, THREADS>>>(d_x, d_y, n, a);
    cudaMemcpy(y, d_y, bytes, cudaMemcpyDeviceToHost);

    cudaFree(d_x);
    cudaFree(d_y);
}
