// The sizes are in elements, where CUDA wants bytes.
// exercise: 2
// score: 0
// expect: out-of-bounds
#include "lab1.h"

void round_trip(const float *x, float *y, int n, float a)
{
    size_t bytes = n;
    float *d_x, *d_y;
    cudaMalloc(&d_x, bytes);
    cudaMalloc(&d_y, bytes);

    cudaMemcpy(d_x, x, bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(d_y, y, bytes, cudaMemcpyHostToDevice);
    saxpy<<<blocks_for(n), THREADS>>>(d_x, d_y, n, a);
    cudaMemcpy(y, d_y, bytes, cudaMemcpyDeviceToHost);

    cudaFree(d_x);
    cudaFree(d_y);
}
