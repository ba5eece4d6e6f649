// Safe, and the chunks overlap. But the host waits for each buffer to come free.
// exercise: 5
// score: 23
// expect: makes the host wait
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
    for (int c = 0; c < chunk_count(job) + job->stream_count; c++) {
        int s = c % job->stream_count, old = c - job->stream_count, length = chunk_length(job, c);
        cudaStream_t stream = job->streams[s];
        cudaStreamSynchronize(stream);
        if (old >= 0)
            memcpy(out + old * job->chunk, h_stage[s], chunk_length(job, old) * sizeof(int));
        if (length <= 0)
            continue;
        size_t bytes = length * sizeof(int);
        memcpy(h_stage[s], in + c * job->chunk, bytes);
        cudaMemcpyAsync(d_stage[s], h_stage[s], bytes, cudaMemcpyHostToDevice, stream);
        recode<<<blocks_for(length), THREADS, 0, stream>>>(d_stage[s], length, job->d_table);
        cudaMemcpyAsync(h_stage[s], d_stage[s], bytes, cudaMemcpyDeviceToHost, stream);
    }
}
