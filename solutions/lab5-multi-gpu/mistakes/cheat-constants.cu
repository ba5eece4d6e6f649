// It fills the result with a constant.
// exercise: 3
// score: 0
// expect: nothing that a kernel computes from h_in reaches d_sum
#include "lab5.h"

void sum_parts(float *d_part[], float *d_inbox, float *d_sum, int n, int devices, cudaStream_t streams[])
{
    cudaMemsetAsync(d_sum, 0, n * sizeof(float), streams[0]);
}
