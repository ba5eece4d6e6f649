// The array is not cut into chunks at all.
// exercise: 4
// score: 15
// expect: uploads chunks 0 and 1 together
#include "lab2.h"

int pipeline(const Job *job, const int *h_in, int *h_out, int *d_data, int *d_counts, int *h_counts)
{
    cudaStream_t stream = job->streams[0];
    size_t bytes = job->n * sizeof(int);
    cudaMemsetAsync(d_counts, 0, sizeof(int), stream);
    cudaMemcpyAsync(d_data, h_in, bytes, cudaMemcpyHostToDevice, stream);
    recode<<<blocks_for(job->n), THREADS, 0, stream>>>(d_data, job->n, job->d_table);
    count_matches<<<blocks_for(job->n), THREADS, 0, stream>>>(d_data, job->n, job->wanted, d_counts);
    cudaMemcpyAsync(h_out, d_data, bytes, cudaMemcpyDeviceToHost, stream);
    cudaMemcpyAsync(h_counts, d_counts, sizeof(int), cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);
    return h_counts[0];
}
