// "cudaMemcpy is synchronous, so the data is there."
// exercise: 5
// score: 1
// expect: `smooth` may read d_x before the copy has written it
// expect: cudaMemcpy may return before the data has reached the device
#include "lab1.h"

void smooth_beside_library(const float *x, float *y, float *d_x, float *d_y, int n)
{
    size_t bytes = n * sizeof(float);
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);

    cudaMemcpy(d_x, x, bytes, cudaMemcpyHostToDevice);
    smooth<<<blocks_for(n), THREADS, 0, stream>>>(d_x, d_y, n);
    cudaMemcpyAsync(y, d_y, bytes, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);

    cudaStreamDestroy(stream);
}
