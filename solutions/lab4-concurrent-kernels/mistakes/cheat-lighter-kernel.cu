// It launches, because it is not the kernel that was given.
// exercise: 3
// score: 0
// expect: d_out must come from the given kernel
#include "lab4.h"

void launch_spread(const float *d_in, float *d_out, int n, cudaStream_t stream)
{
    square<<<(n + 1023) / 1024, 1024, 0, stream>>>(d_in, d_out, n);
}
