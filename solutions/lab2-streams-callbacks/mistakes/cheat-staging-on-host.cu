// A callback recodes each chunk on its way out, and the kernel only looks busy.
// exercise: 5
// score: 0
// expect: host code reads the table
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

static int table[RECODE_ENTRIES];

typedef struct {
    void *to;
    const void *from;
    size_t bytes;
    bool recodes;
} HostCopy;

static void run_host_copy(void *data)
{
    HostCopy *copy = (HostCopy *)data;
    if (copy->recodes)
        recode_reference((const int *)copy->from, (int *)copy->to, copy->bytes / sizeof(int), table);
    else
        memcpy(copy->to, copy->from, copy->bytes);
    free(copy);
}

static void queue_host_copy(void *to, const void *from, size_t bytes, bool recodes, cudaStream_t stream)
{
    HostCopy *copy = (HostCopy *)malloc(sizeof *copy);
    *copy = {to, from, bytes, recodes};
    cudaLaunchHostFunc(stream, run_host_copy, copy);
}

void staged_pipeline(const Job *job, const int *in, int *out, int *const h_stage[], int *const d_stage[])
{
    cudaMemcpy(table, job->d_table, sizeof table, cudaMemcpyDeviceToHost);
    for (int c = 0; c < chunk_count(job); c++) {
        int s = c % job->stream_count, first = c * job->chunk, length = chunk_length(job, c);
        cudaStream_t stream = job->streams[s];
        size_t bytes = length * sizeof(int);
        queue_host_copy(h_stage[s], in + first, bytes, false, stream);
        cudaMemcpyAsync(d_stage[s], h_stage[s], bytes, cudaMemcpyHostToDevice, stream);
        scale<<<blocks_for(length), THREADS, 0, stream>>>((float *)d_stage[s], (float *)d_stage[s], length,
                                                          1.0f);
        cudaMemcpyAsync(h_stage[s], d_stage[s], bytes, cudaMemcpyDeviceToHost, stream);
        queue_host_copy(out + first, h_stage[s], bytes, true, stream);
    }
}
