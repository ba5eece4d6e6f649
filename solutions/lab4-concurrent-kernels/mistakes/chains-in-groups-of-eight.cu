// Each group is issued step by step, but the next group queues up behind its second steps.
// exercise: 4
// score: 6
// expect: could start, but is stuck in its work queue
#include "lab4.h"

void run_chains(float *d_data, int n, int chains, int steps, const cudaStream_t *streams)
{
    for (int first = 0; first < chains; first += 8)
        for (int step = 0; step < steps; step++)
            for (int c = first; c < min(first + 8, chains); c++)
                slow_step<<<blocks_for(n), THREADS, 0, streams[c]>>>(d_data + c * n, n);
}
