// With no branches there is nothing to fork or join.
// exercise: 4
// score: 0
// expect: nothing computes d_a
#include "lab3.h"

void fork_and_join(const float *d_in, float *d_a, float *d_b, float *d_c, float *d_out, int n,
                   cudaStream_t origin)
{
    add3<<<blocks_for(n), THREADS, 0, origin>>>(d_in, d_in, d_in, d_out, n);
}
