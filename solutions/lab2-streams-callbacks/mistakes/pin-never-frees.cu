// Every call leaks a pinned buffer.
// exercise: 2
// score: 13
// expect: is never freed
#include "lab2.h"

void round_trip(const int *in, int *out, int *d_data, int n, const int *d_table, cudaStream_t stream)
{
    size_t bytes = n * sizeof(int);
    int *h_data;
    cudaMallocHost(&h_data, bytes);
    memcpy(h_data, in, bytes);

    cudaMemcpyAsync(d_data, h_data, bytes, cudaMemcpyHostToDevice, stream);
    recode<<<blocks_for(n), THREADS, 0, stream>>>(d_data, n, d_table);
    cudaMemcpyAsync(h_data, d_data, bytes, cudaMemcpyDeviceToHost, stream);
    do_host_work();
    cudaStreamSynchronize(stream);

    memcpy(out, h_data, bytes);
}
