// Two memsets overlap, and have no race.
// exercise: 2
// score: 0
// expect: nothing that a kernel computes from h_in reaches d_loud
#include "lab0.h"

void filter_twice(const float *d_in, float *d_loud, float *d_soft, int n, cudaStream_t left,
                  cudaStream_t right)
{
    cudaMemsetAsync(d_loud, 0, n * sizeof(float), left);
    cudaMemsetAsync(d_soft, 0, n * sizeof(float), right);
}
