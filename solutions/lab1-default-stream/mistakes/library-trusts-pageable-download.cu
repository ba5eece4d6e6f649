// "A copy to pageable memory always holds the host."
// exercise: 5
// score: 13
// expect: warning[unpromised-wait]
// expect: the documents only say that it may
#include "lab1.h"

void smooth_beside_library(const float *x, float *y, float *d_x, float *d_y, int n)
{
    size_t bytes = n * sizeof(float);
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);

    cudaMemcpyAsync(d_x, x, bytes, cudaMemcpyHostToDevice, stream);
    smooth<<<blocks_for(n), THREADS, 0, stream>>>(d_x, d_y, n);
    cudaMemcpyAsync(y, d_y, bytes, cudaMemcpyDeviceToHost, stream);

    cudaStreamDestroy(stream);
}
