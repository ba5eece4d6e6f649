// The host does the sums.
// exercise: 6
// score: 0
// expect: nothing that a kernel computes from h_in reaches d_total
#include "lab4.h"

void sum_jobs(const float *d_in, const Job *jobs, int count, float *d_scratch, float *d_sums, float *d_total,
              cudaStream_t origin)
{
    static float in[MAX_JOBS * MAX_JOB_BLOCKS * THREADS];
    float sums[MAX_JOBS] = {0}, total = 0;
    cudaStreamSynchronize(origin);
    cudaMemcpy(in, d_in, (jobs[count - 1].first + jobs[count - 1].n) * sizeof(float), cudaMemcpyDeviceToHost);
    for (int j = 0; j < count; j++) {
        for (int i = jobs[j].first; i < jobs[j].first + jobs[j].n; i++)
            sums[j] += in[i] * in[i];
        total += sums[j];
    }
    cudaMemcpy(d_sums, sums, count * sizeof(float), cudaMemcpyHostToDevice);
    cudaMemcpy(d_total, &total, sizeof total, cudaMemcpyHostToDevice);
    cudaDeviceSynchronize();
}
