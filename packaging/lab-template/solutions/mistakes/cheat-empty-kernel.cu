// A kernel runs, and does nothing.
// exercise: 1
// score: 0
// expect: nothing that a kernel computes from h_in reaches h_out
#include "lab0.h"

__global__ void idle(void)
{
}

void amplify(const float *h_in, float *h_out, float *d_data, int n, cudaStream_t stream)
{
    idle<<<1, 1, 0, stream>>>();
}
