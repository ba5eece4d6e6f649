// Only the slow kernels fork. The scratch memory is packed, and all the adding is done in `origin`.
// exercise: 6
#include "lab4.h"

void sum_jobs(const float *d_in, const Job *jobs, int count, float *d_scratch, float *d_sums, float *d_total,
              cudaStream_t origin)
{
    cudaStream_t streams[MAX_JOBS];
    float *d_partial[MAX_JOBS];
    cudaEvent_t edge;
    cudaEventCreate(&edge);
    cudaEventRecord(edge, origin);
    for (int j = 0; j < count; j++) {
        int n = jobs[j].n;
        d_partial[j] = d_scratch;
        d_scratch += blocks_for(n);
        cudaStreamCreate(&streams[j]);
        cudaStreamWaitEvent(streams[j], edge, 0);
        sum_squares<<<blocks_for(n), THREADS, 0, streams[j]>>>(d_in + jobs[j].first, d_partial[j], n);
    }
    for (int j = 0; j < count; j++) {
        cudaEventRecord(edge, streams[j]);
        cudaStreamWaitEvent(origin, edge, 0);
        cudaStreamDestroy(streams[j]);
        add_up<<<1, THREADS, 0, origin>>>(d_partial[j], d_sums + j, blocks_for(jobs[j].n));
    }
    add_up<<<1, THREADS, 0, origin>>>(d_sums, d_total, count);
    cudaEventDestroy(edge);
}
