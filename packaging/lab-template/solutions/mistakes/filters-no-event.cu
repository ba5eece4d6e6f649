// Nothing makes `right` wait for the upload.
// exercise: 2
// score: 32
// expect: `smooth` may read d_in before
#include "lab0.h"

void filter_twice(const float *d_in, float *d_loud, float *d_soft, int n, cudaStream_t left,
                  cudaStream_t right)
{
    scale<<<blocks_for(n), THREADS, 0, left>>>(d_in, d_loud, n, GAIN);
    smooth<<<blocks_for(n), THREADS, 0, right>>>(d_in, d_soft, n);
}
