// Lets CUDA's occupancy calculator choose the block size.
// exercise: 3
#include "lab4.h"

void launch_spread(const float *d_in, float *d_out, int n, cudaStream_t stream)
{
    int blocks_to_fill, threads;
    cudaOccupancyMaxPotentialBlockSize(&blocks_to_fill, &threads, spread);
    spread<<<(n + threads - 1) / threads, threads, 0, stream>>>(d_in, d_out, n);
}
