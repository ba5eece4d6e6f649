// The counters start with whatever the memory held.
// exercise: 4
// score: 21
// expect: the function returns
// expect: is each counter cleared first?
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

int pipeline(const Job *job, const int *h_in, int *h_out, int *d_data, int *d_counts, int *h_counts)
{
    for (int c = 0; c < chunk_count(job); c++) {
        int s = c % job->stream_count, first = c * job->chunk, length = chunk_length(job, c);
        cudaStream_t stream = job->streams[s];
        size_t bytes = length * sizeof(int);
        int *d_chunk = d_data + first;
        cudaMemcpyAsync(d_chunk, h_in + first, bytes, cudaMemcpyHostToDevice, stream);
        recode<<<blocks_for(length), THREADS, 0, stream>>>(d_chunk, length, job->d_table);
        count_matches<<<blocks_for(length), THREADS, 0, stream>>>(d_chunk, length, job->wanted, &d_counts[s]);
        cudaMemcpyAsync(h_out + first, d_chunk, bytes, cudaMemcpyDeviceToHost, stream);
    }

    for (int s = 0; s < job->stream_count; s++)
        cudaMemcpyAsync(&h_counts[s], &d_counts[s], sizeof(int), cudaMemcpyDeviceToHost, job->streams[s]);
    int total = 0;
    for (int s = 0; s < job->stream_count; s++) {
        cudaStreamSynchronize(job->streams[s]);
        total += h_counts[s];
    }
    return total;
}
