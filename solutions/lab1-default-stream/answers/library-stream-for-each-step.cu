// The copies have a non-blocking stream of their own, and the host orders the steps.
// exercise: 5
#include "lab1.h"

void smooth_beside_library(const float *x, float *y, float *d_x, float *d_y, int n)
{
    size_t bytes = n * sizeof(float);
    cudaStream_t copies, compute;
    cudaStreamCreateWithFlags(&copies, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&compute, cudaStreamNonBlocking);

    cudaMemcpyAsync(d_x, x, bytes, cudaMemcpyHostToDevice, copies);
    cudaStreamSynchronize(copies);
    smooth<<<blocks_for(n), THREADS, 0, compute>>>(d_x, d_y, n);
    cudaStreamSynchronize(compute);
    cudaMemcpyAsync(y, d_y, bytes, cudaMemcpyDeviceToHost, copies);
    cudaStreamSynchronize(copies);

    cudaStreamDestroy(copies);
    cudaStreamDestroy(compute);
}
