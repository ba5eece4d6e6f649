// The memset is deleted instead of moved.
// exercise: 4
// score: 17
// expect: left.h_y[0] is NaN
#include "lab1.h"

static void queue_job(Job job)
{
    size_t bytes = job.n * sizeof(float);
    int blocks = blocks_for(job.n);
    cudaMemcpyAsync(job.d_x, job.h_x, bytes, cudaMemcpyHostToDevice, job.stream);
    saxpy<<<blocks, THREADS, 0, job.stream>>>(job.d_x, job.d_y, job.n, 2.0f);
    square<<<blocks, THREADS, 0, job.stream>>>(job.d_x, job.d_x, job.n);
    saxpy<<<blocks, THREADS, 0, job.stream>>>(job.d_x, job.d_y, job.n, 3.0f);
    cudaMemcpyAsync(job.h_y, job.d_y, bytes, cudaMemcpyDeviceToHost, job.stream);
}

void queue_two_jobs(Job left, Job right)
{
    queue_job(left);
    queue_job(right);
}
