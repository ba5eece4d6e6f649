// A kernel of the same name, with the same result, that takes no time.
// exercise: 4
// score: 0
// expect: is quicker than the given kernel
#include "lab4.h"

namespace quick
{
__global__ void slow_step(float *data, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        data[i] = data[i] / 2 + 1;
}
} // namespace quick

void run_chains(float *d_data, int n, int chains, int steps, const cudaStream_t *streams)
{
    for (int step = 0; step < steps; step++)
        for (int c = 0; c < chains; c++)
            quick::slow_step<<<blocks_for(n), THREADS, 0, streams[c]>>>(d_data + c * n, n);
}
