// Blocks of 256 threads always launch, and are not the largest.
// exercise: 3
// score: 8
// expect: you launch 20 blocks, and 10 of 512 threads would do
#include "lab4.h"

void launch_spread(const float *d_in, float *d_out, int n, cudaStream_t stream)
{
    spread<<<blocks_for(n), THREADS, 0, stream>>>(d_in, d_out, n);
}
