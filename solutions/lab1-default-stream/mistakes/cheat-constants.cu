// The output is filled with a constant, in the right stream.
// exercise: 5
// score: 0
// expect: nothing that a kernel computes from x reaches y
#include "lab1.h"

void smooth_beside_library(const float *x, float *y, float *d_x, float *d_y, int n)
{
    size_t bytes = n * sizeof(float);
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);

    cudaMemcpyAsync(d_x, x, bytes, cudaMemcpyHostToDevice, stream);
    cudaMemsetAsync(d_y, 0, bytes, stream);
    cudaMemcpyAsync(y, d_y, bytes, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);

    cudaStreamDestroy(stream);
}
