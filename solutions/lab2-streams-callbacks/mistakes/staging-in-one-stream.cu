// One stream and one pair of buffers do everything.
// exercise: 5
// score: 23
// expect: the upload of chunk 1 cannot overlap the recoding of chunk 0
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
        int s = 0, first = c * job->chunk, length = chunk_length(job, c);
        cudaStream_t stream = job->streams[s];
        size_t bytes = length * sizeof(int);
        queue_host_copy(h_stage[s], in + first, bytes, stream);
        cudaMemcpyAsync(d_stage[s], h_stage[s], bytes, cudaMemcpyHostToDevice, stream);
        recode<<<blocks_for(length), THREADS, 0, stream>>>(d_stage[s], length, job->d_table);
        cudaMemcpyAsync(h_stage[s], d_stage[s], bytes, cudaMemcpyDeviceToHost, stream);
        queue_host_copy(out + first, h_stage[s], bytes, stream);
    }
}
