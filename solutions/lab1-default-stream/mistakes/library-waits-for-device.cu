// The last wait takes in the library too.
// exercise: 5
// score: 17
// expect: cudaDeviceSynchronize at line
// expect: your function returns only after
#include "lab1.h"

void smooth_beside_library(const float *x, float *y, float *d_x, float *d_y, int n)
{
    size_t bytes = n * sizeof(float);
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);

    cudaMemcpyAsync(d_x, x, bytes, cudaMemcpyHostToDevice, stream);
    smooth<<<blocks_for(n), THREADS, 0, stream>>>(d_x, d_y, n);
    cudaMemcpyAsync(y, d_y, bytes, cudaMemcpyDeviceToHost, stream);
    cudaDeviceSynchronize();

    cudaStreamDestroy(stream);
}
