// One stream for each queue: the chains take turns, and race with the caller's copies.
// exercise: 4
// score: 2
// expect: error[race]
// expect: at most 8 run at once
#include "lab4.h"

void run_chains(float *d_data, int n, int chains, int steps, const cudaStream_t *streams)
{
    for (int step = 0; step < steps; step++)
        for (int c = 0; c < chains; c++)
            slow_step<<<blocks_for(n), THREADS, 0, streams[c % 8]>>>(d_data + c * n, n);
}
