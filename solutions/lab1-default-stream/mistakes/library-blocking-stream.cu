// A blocking stream ends both races, by queueing behind the library.
// exercise: 5
// score: 12
// expect: is in a blocking stream, which waits for the library
#include "lab1.h"

void smooth_beside_library(const float *x, float *y, float *d_x, float *d_y, int n)
{
    size_t bytes = n * sizeof(float);
    cudaStream_t stream;
    cudaStreamCreate(&stream);

    cudaMemcpyAsync(d_x, x, bytes, cudaMemcpyHostToDevice, stream);
    smooth<<<blocks_for(n), THREADS, 0, stream>>>(d_x, d_y, n);
    cudaMemcpyAsync(y, d_y, bytes, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);

    cudaStreamDestroy(stream);
}
