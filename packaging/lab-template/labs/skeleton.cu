// Lab 0. The handout is README.md, in this folder. Grade your work with `make lab0 grade`.
#include "lab0.h"

// Exercise 1. h_in and h_out are pinned. Each array holds n floats.
void amplify(const float *h_in, float *h_out, float *d_data, int n, cudaStream_t stream)
{
    // TODO: Queue the work that computes h_out = scale(h_in, GAIN). The host must not wait.
}

// Exercise 2. The upload of d_in is queued in `left`.
void filter_twice(const float *d_in, float *d_loud, float *d_soft, int n, cudaStream_t left,
                  cudaStream_t right)
{
    // TODO: Compute d_loud = scale(d_in, GAIN) and d_soft = smooth(d_in), free to overlap.
    // The host must not wait.
}
