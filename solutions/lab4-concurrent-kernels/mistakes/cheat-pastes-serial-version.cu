// The handout's own code, unchanged.
// exercise: 6
// score: 0
// expect: every `sum_squares` is in one stream
#include "lab4.h"

void sum_jobs(const float *d_in, const Job *jobs, int count, float *d_scratch, float *d_sums, float *d_total,
              cudaStream_t origin)
{
    for (int j = 0; j < count; j++) {
        int n = jobs[j].n;
        sum_squares<<<blocks_for(n), THREADS, 0, origin>>>(d_in + jobs[j].first, d_scratch, n);
        add_up<<<1, THREADS, 0, origin>>>(d_scratch, d_sums + j, blocks_for(n));
    }
    add_up<<<1, THREADS, 0, origin>>>(d_sums, d_total, count);
}
