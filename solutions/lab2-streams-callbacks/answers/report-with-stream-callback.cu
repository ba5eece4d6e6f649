// cudaStreamAddCallback, with the index passed in the pointer itself.
// exercise: 3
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

static const int *counts;

static void send_report(cudaStream_t, cudaError_t status, void *data)
{
    size_t index = (size_t)data;
    if (status == cudaSuccess)
        chunk_done((int)index, counts[index]);
}

void report_counts(const Job *job, const int *d_data, int *d_counts, int *h_counts)
{
    counts = h_counts;
    for (int c = 0; c < chunk_count(job); c++) {
        cudaStream_t stream = job->streams[c % job->stream_count];
        int first = c * job->chunk, length = chunk_length(job, c);
        cudaMemsetAsync(&d_counts[c], 0, sizeof(int), stream);
        count_matches<<<blocks_for(length), THREADS, 0, stream>>>(d_data + first, length, job->wanted,
                                                                  &d_counts[c]);
        cudaMemcpyAsync(&h_counts[c], &d_counts[c], sizeof(int), cudaMemcpyDeviceToHost, stream);
        cudaStreamAddCallback(stream, send_report, (void *)(size_t)c, 0);
    }
}
