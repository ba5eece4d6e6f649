// The host does the arithmetic.
// exercise: 1
// score: 0
// expect: your function gives the device no work yet
#include "lab0.h"

void amplify(const float *h_in, float *h_out, float *d_data, int n, cudaStream_t stream)
{
    for (int i = 0; i < n; i++)
        h_out[i] = GAIN * h_in[i];
}
