// The last job to be issued need not be the last to finish.
// exercise: 6
// score: 17
// expect: may read d_sums before
#include "lab4.h"

void sum_jobs(const float *d_in, const Job *jobs, int count, float *d_scratch, float *d_sums, float *d_total,
              cudaStream_t origin)
{
    cudaStream_t streams[MAX_JOBS];
    cudaEvent_t forked, summed;
    for (int j = 0; j < count; j++)
        cudaStreamCreateWithFlags(&streams[j], cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&forked, cudaEventDisableTiming);
    cudaEventCreateWithFlags(&summed, cudaEventDisableTiming);

    cudaEventRecord(forked, origin);
    for (int j = 0; j < count; j++) {
        float *d_partial = d_scratch + j * MAX_JOB_BLOCKS;
        int n = jobs[j].n;
        cudaStreamWaitEvent(streams[j], forked, 0);
        sum_squares<<<blocks_for(n), THREADS, 0, streams[j]>>>(d_in + jobs[j].first, d_partial, n);
    }
    for (int j = 0; j < count; j++) {
        const float *d_partial = d_scratch + j * MAX_JOB_BLOCKS;
        add_up<<<1, THREADS, 0, streams[j]>>>(d_partial, d_sums + j, blocks_for(jobs[j].n));
        cudaEventRecord(summed, streams[j]);
    }
    cudaStreamWaitEvent(origin, summed, 0);
    add_up<<<1, THREADS, 0, origin>>>(d_sums, d_total, count);

    cudaEventDestroy(forked);
    cudaEventDestroy(summed);
    for (int j = 0; j < count; j++)
        cudaStreamDestroy(streams[j]);
}
