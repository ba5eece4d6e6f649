// The blocks are smaller, and there are no more of them.
// exercise: 3
// score: 4
// expect: the blocks cover only 2560 of the elements
#include "lab4.h"

void launch_spread(const float *d_in, float *d_out, int n, cudaStream_t stream)
{
    cudaFuncAttributes attributes;
    cudaFuncGetAttributes(&attributes, spread);
    int threads = attributes.maxThreadsPerBlock;
    spread<<<(n + 1023) / 1024, threads, 0, stream>>>(d_in, d_out, n);
}
