// One loop, which goes up the chains for one step and down them for the next.
// exercise: 4
#include "lab4.h"

void run_chains(float *d_data, int n, int chains, int steps, const cudaStream_t *streams)
{
    for (int i = 0; i < steps * chains; i++) {
        int c = i / chains % 2 == 0 ? i % chains : chains - 1 - i % chains;
        slow_step<<<blocks_for(n), THREADS, 0, streams[c]>>>(d_data + c * n, n);
    }
}
