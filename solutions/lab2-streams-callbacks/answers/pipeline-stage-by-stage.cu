// All uploads are issued first, then all kernels, then all downloads. Each chunk has a counter.
// exercise: 4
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

static cudaStream_t stream_of(const Job *job, int c)
{
    return job->streams[c % job->stream_count];
}

int pipeline(const Job *job, const int *h_in, int *h_out, int *d_data, int *d_counts, int *h_counts)
{
    int chunks = chunk_count(job), total = 0;
    for (int c = 0; c < chunks; c++)
        cudaMemcpyAsync(d_data + c * job->chunk, h_in + c * job->chunk, chunk_length(job, c) * sizeof(int),
                        cudaMemcpyHostToDevice, stream_of(job, c));
    for (int c = 0; c < chunks; c++) {
        int *d_chunk = d_data + c * job->chunk, length = chunk_length(job, c);
        cudaStream_t stream = stream_of(job, c);
        cudaMemsetAsync(&d_counts[c], 0, sizeof(int), stream);
        recode<<<blocks_for(length), THREADS, 0, stream>>>(d_chunk, length, job->d_table);
        count_matches<<<blocks_for(length), THREADS, 0, stream>>>(d_chunk, length, job->wanted, &d_counts[c]);
    }
    for (int c = 0; c < chunks; c++) {
        cudaMemcpyAsync(h_out + c * job->chunk, d_data + c * job->chunk, chunk_length(job, c) * sizeof(int),
                        cudaMemcpyDeviceToHost, stream_of(job, c));
        cudaMemcpyAsync(&h_counts[c], &d_counts[c], sizeof(int), cudaMemcpyDeviceToHost, stream_of(job, c));
    }
    cudaDeviceSynchronize();
    for (int c = 0; c < chunks; c++)
        total += h_counts[c];
    return total;
}
