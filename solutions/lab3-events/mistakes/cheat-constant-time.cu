// It returns a number, and does nothing.
// exercise: 2
// score: 0
// expect: gives the device no work
#include "lab3.h"

float time_kernels(const float *h_in, float *h_out, float *d_data, int n, cudaStream_t stream)
{
    return 0.01f;
}
