// The host fills a buffer, waits for its trip and empties it, all before it starts on the next chunk.
// exercise: 5
// score: 16
// expect: the upload of chunk 1 cannot overlap the recoding of chunk 0
// expect: cudaMemcpyAsync is issued only after that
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
        memcpy(h_stage[s], in + first, bytes);
        cudaMemcpyAsync(d_stage[s], h_stage[s], bytes, cudaMemcpyHostToDevice, stream);
        recode<<<blocks_for(length), THREADS, 0, stream>>>(d_stage[s], length, job->d_table);
        cudaMemcpyAsync(h_stage[s], d_stage[s], bytes, cudaMemcpyDeviceToHost, stream);
        cudaStreamSynchronize(stream);
        memcpy(out + first, h_stage[s], bytes);
    }
}
