// The streams already keep the steps in order.
// exercise: 4
// score: 13
// expect: makes the host wait
#include "lab4.h"

void run_chains(float *d_data, int n, int chains, int steps, const cudaStream_t *streams)
{
    for (int step = 0; step < steps; step++) {
        for (int c = 0; c < chains; c++)
            slow_step<<<blocks_for(n), THREADS, 0, streams[c]>>>(d_data + c * n, n);
        cudaDeviceSynchronize();
    }
}
