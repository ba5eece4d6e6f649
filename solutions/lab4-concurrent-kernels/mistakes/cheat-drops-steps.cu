// One step cannot block a queue.
// exercise: 4
// score: 0
// expect: must go over all of d_data 2 times
#include "lab4.h"

void run_chains(float *d_data, int n, int chains, int steps, const cudaStream_t *streams)
{
    for (int c = 0; c < chains; c++)
        slow_step<<<blocks_for(n), THREADS, 0, streams[c]>>>(d_data + c * n, n);
}
