// Right for one compiler and one card.
// exercise: 3
// score: 0
// expect: at 168 registers a thread, a block can have 384 threads
#include "lab4.h"

void launch_spread(const float *d_in, float *d_out, int n, cudaStream_t stream)
{
    spread<<<(n + 511) / 512, 512, 0, stream>>>(d_in, d_out, n);
}
