// One allocation for both arrays, and a stream of its own.
// exercise: 2
#include "lab1.h"

void round_trip(const float *x, float *y, int n, float a)
{
    size_t bytes = n * sizeof(float);
    float *d_both;
    cudaStream_t stream;
    cudaMalloc(&d_both, 2 * bytes);
    cudaStreamCreate(&stream);

    cudaMemcpyAsync(d_both, x, bytes, cudaMemcpyHostToDevice, stream);
    cudaMemcpyAsync(d_both + n, y, bytes, cudaMemcpyHostToDevice, stream);
    saxpy<<<blocks_for(n), THREADS, 0, stream>>>(d_both, d_both + n, n, a);
    cudaMemcpyAsync(y, d_both + n, bytes, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);

    cudaStreamDestroy(stream);
    cudaFree(d_both);
}
