// One callback empties a buffer of its old chunk and fills it with the next.
// exercise: 5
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
    const Job *job;
    const int *in;
    int *out, *h_stage;
    int next;
} Swap;

static void swap_chunks(void *data)
{
    Swap swap = *(Swap *)data;
    free(data);
    const Job *job = swap.job;
    int old = swap.next - job->stream_count;
    for (int i = 0; old >= 0 && i < chunk_length(job, old); i++)
        swap.out[old * job->chunk + i] = swap.h_stage[i];
    for (int i = 0; i < chunk_length(job, swap.next); i++)
        swap.h_stage[i] = swap.in[swap.next * job->chunk + i];
}

void staged_pipeline(const Job *job, const int *in, int *out, int *const h_stage[], int *const d_stage[])
{
    for (int c = 0; c < chunk_count(job) + job->stream_count; c++) {
        int s = c % job->stream_count, length = chunk_length(job, c);
        cudaStream_t stream = job->streams[s];
        Swap *swap = (Swap *)malloc(sizeof *swap);
        *swap = {job, in, out, h_stage[s], c};
        cudaLaunchHostFunc(stream, swap_chunks, swap);
        if (length <= 0)
            continue;
        size_t bytes = length * sizeof(int);
        cudaMemcpyAsync(d_stage[s], h_stage[s], bytes, cudaMemcpyHostToDevice, stream);
        recode<<<blocks_for(length), THREADS, 0, stream>>>(d_stage[s], length, job->d_table);
        cudaMemcpyAsync(h_stage[s], d_stage[s], bytes, cudaMemcpyDeviceToHost, stream);
    }
}
