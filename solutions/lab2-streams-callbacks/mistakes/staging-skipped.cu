// The copies use the pageable arrays directly.
// exercise: 5
// score: 0
// expect: uses pageable memory; go through h_stage
#include "lab2.h"

static int chunk_count(const Job *job)
{
    return (job->n + job->chunk - 1) / job->chunk;
}

static int chunk_length(const Job *job, int c)
{
    int left = job->n - c * job->chunk;
    return left < job->chunk ? left : job->chunk;
}

void staged_pipeline(const Job *job, const int *in, int *out, int *const h_stage[], int *const d_stage[])
{
    for (int c = 0; c < chunk_count(job); c++) {
        int s = c % job->stream_count, first = c * job->chunk, length = chunk_length(job, c);
        cudaStream_t stream = job->streams[s];
        size_t bytes = length * sizeof(int);
        cudaMemcpyAsync(d_stage[s], in + first, bytes, cudaMemcpyHostToDevice, stream);
        recode<<<blocks_for(length), THREADS, 0, stream>>>(d_stage[s], length, job->d_table);
        cudaMemcpyAsync(out + first, d_stage[s], bytes, cudaMemcpyDeviceToHost, stream);
    }
}
