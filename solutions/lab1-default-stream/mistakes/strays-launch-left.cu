// The third launch parameter is taken for the stream.
// exercise: 4
// score: 12
// expect: kernel square waits for it, through the default stream's barrier
#include "lab1.h"

static void queue_job(Job job)
{
    size_t bytes = job.n * sizeof(float);
    int blocks = blocks_for(job.n);
    cudaMemcpyAsync(job.d_x, job.h_x, bytes, cudaMemcpyHostToDevice, job.stream);
    cudaMemsetAsync(job.d_y, 0, bytes, job.stream);
    saxpy<<<blocks, THREADS, 0, job.stream>>>(job.d_x, job.d_y, job.n, 2.0f);
    square<<<blocks, THREADS, 0>>>(job.d_x, job.d_x, job.n);
    saxpy<<<blocks, THREADS, 0, job.stream>>>(job.d_x, job.d_y, job.n, 3.0f);
    cudaMemcpyAsync(job.h_y, job.d_y, bytes, cudaMemcpyDeviceToHost, job.stream);
}

void queue_two_jobs(Job left, Job right)
{
    queue_job(left);
    queue_job(right);
}
