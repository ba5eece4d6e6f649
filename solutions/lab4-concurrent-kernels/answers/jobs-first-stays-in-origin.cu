// The first job stays in `origin`, and each stage has a loop of its own.
// exercise: 6
#include "lab4.h"

void sum_jobs(const float *d_in, const Job *jobs, int count, float *d_scratch, float *d_sums, float *d_total,
              cudaStream_t origin)
{
    cudaStream_t s[MAX_JOBS] = {origin};
    cudaEvent_t edge;
    cudaEventCreate(&edge);
    cudaEventRecord(edge, origin);
    for (int j = 1; j < count; j++) {
        cudaStreamCreate(&s[j]);
        cudaStreamWaitEvent(s[j], edge, 0);
    }
    for (int j = count - 1; j >= 0; j--)
        sum_squares<<<MAX_JOB_BLOCKS, THREADS, 0, s[j]>>>(d_in + jobs[j].first,
                                                          d_scratch + j * MAX_JOB_BLOCKS, jobs[j].n);
    for (int j = 0; j < count; j++)
        add_up<<<1, THREADS, 0, s[j]>>>(d_scratch + j * MAX_JOB_BLOCKS, d_sums + j, MAX_JOB_BLOCKS);
    for (int j = 1; j < count; j++) {
        cudaEventRecord(edge, s[j]);
        cudaStreamWaitEvent(origin, edge, 0);
        cudaStreamDestroy(s[j]);
    }
    add_up<<<1, THREADS, 0, origin>>>(d_scratch, d_total, count * MAX_JOB_BLOCKS);
    cudaEventDestroy(edge);
}
