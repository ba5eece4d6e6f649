// The last chunk is taken to be as long as the others, so the callbacks run off both arrays.
// exercise: 5
// score: 16
// expect: the callback reads past the end of in
#include "lab2.h"

static int chunk_count(const Job *job)
{
    return (job->n + job->chunk - 1) / job->chunk;
}

typedef struct {
    void *to;
    const void *from;
    size_t bytes;
} HostCopy;

static void run_host_copy(void *data)
{
    HostCopy *copy = (HostCopy *)data;
    memcpy(copy->to, copy->from, copy->bytes);
    free(copy);
}

// A memcpy that takes its turn in a stream.
static void queue_host_copy(void *to, const void *from, size_t bytes, cudaStream_t stream)
{
    HostCopy *copy = (HostCopy *)malloc(sizeof *copy);
    *copy = {to, from, bytes};
    cudaLaunchHostFunc(stream, run_host_copy, copy);
}

void staged_pipeline(const Job *job, const int *in, int *out, int *const h_stage[], int *const d_stage[])
{
    for (int c = 0; c < chunk_count(job); c++) {
        int s = c % job->stream_count, first = c * job->chunk, length = job->chunk;
        cudaStream_t stream = job->streams[s];
        size_t bytes = length * sizeof(int);
        queue_host_copy(h_stage[s], in + first, bytes, stream);
        cudaMemcpyAsync(d_stage[s], h_stage[s], bytes, cudaMemcpyHostToDevice, stream);
        recode<<<blocks_for(length), THREADS, 0, stream>>>(d_stage[s], length, job->d_table);
        cudaMemcpyAsync(h_stage[s], d_stage[s], bytes, cudaMemcpyDeviceToHost, stream);
        queue_host_copy(out + first, h_stage[s], bytes, stream);
    }
}
