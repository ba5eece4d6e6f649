// The host waits first and works afterwards.
// exercise: 2
// score: 11
// expect: do_host_work() cannot start until the copy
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
    cudaStreamSynchronize(stream);
    do_host_work();

    memcpy(out, h_data, bytes);
    cudaFreeHost(h_data);
}
