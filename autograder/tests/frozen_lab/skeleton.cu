#include "lab98.h"

Answer predict(int)
{
    return ORDERED;
}

// One block is too few for the second size.
void square_all(const float *h_in, float *h_out, int n, cudaStream_t stream)
{
    square<<<1, THREADS, 0, stream>>>(h_in, h_out, n);
}
