// A blocking stream for each chunk, one fused kernel, and the default stream as the barrier at both ends.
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

__global__ void recode_and_count(int *data, int n, const int *table, int wanted, int *count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && (data[i] = table[data[i]]) == wanted)
        atomicAdd(count, 1);
}

int pipeline(const Job *job, const int *h_in, int *h_out, int *d_data, int *d_counts, int *h_counts)
{
    cudaMemset(d_counts, 0, sizeof(int));
    for (int c = 0; c < chunk_count(job); c++) {
        int first = c * job->chunk, length = chunk_length(job, c);
        size_t bytes = length * sizeof(int);
        cudaStream_t stream;
        cudaStreamCreate(&stream);
        cudaMemcpyAsync(d_data + first, h_in + first, bytes, cudaMemcpyHostToDevice, stream);
        recode_and_count<<<blocks_for(length), THREADS, 0, stream>>>(d_data + first, length, job->d_table,
                                                                     job->wanted, d_counts);
        cudaMemcpyAsync(h_out + first, d_data + first, bytes, cudaMemcpyDeviceToHost, stream);
        cudaStreamDestroy(stream);
    }
    cudaMemcpy(h_counts, d_counts, sizeof(int), cudaMemcpyDeviceToHost);
    return h_counts[0];
}
