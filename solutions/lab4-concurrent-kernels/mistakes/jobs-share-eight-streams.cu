// Eight queues can feed more than eight kernels. Eight streams cannot.
// exercise: 6
// score: 18
// expect: job 8 cannot overlap job 0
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
        cudaStreamWaitEvent(streams[j % 8], forked, 0);
        sum_squares<<<blocks_for(n), THREADS, 0, streams[j % 8]>>>(d_in + jobs[j].first, d_partial, n);
    }
    for (int j = 0; j < count; j++) {
        const float *d_partial = d_scratch + j * MAX_JOB_BLOCKS;
        add_up<<<1, THREADS, 0, streams[j % 8]>>>(d_partial, d_sums + j, blocks_for(jobs[j].n));
        cudaEventRecord(summed, streams[j % 8]);
        cudaStreamWaitEvent(origin, summed, 0);
    }
    add_up<<<1, THREADS, 0, origin>>>(d_sums, d_total, count);

    cudaEventDestroy(forked);
    cudaEventDestroy(summed);
    for (int j = 0; j < count; j++)
        cudaStreamDestroy(streams[j]);
}
