// A buffer for each direction, filled by loops. The host works until a query says that the stream is done.
// exercise: 2
#include "lab2.h"

void round_trip(const int *in, int *out, int *d_data, int n, const int *d_table, cudaStream_t stream)
{
    size_t bytes = n * sizeof(int);
    int *h_in, *h_out;
    cudaHostAlloc(&h_in, bytes, cudaHostAllocDefault);
    cudaHostAlloc(&h_out, bytes, cudaHostAllocDefault);
    for (int i = 0; i < n; i++)
        h_in[i] = in[i];
    cudaMemcpyAsync(d_data, h_in, bytes, cudaMemcpyHostToDevice, stream);
    recode<<<blocks_for(n), THREADS, 0, stream>>>(d_data, n, d_table);
    cudaMemcpyAsync(h_out, d_data, bytes, cudaMemcpyDeviceToHost, stream);
    while (cudaStreamQuery(stream) == cudaErrorNotReady)
        do_host_work();
    for (int i = 0; i < n; i++)
        out[i] = h_out[i];
    cudaFreeHost(h_in);
    cudaFreeHost(h_out);
}
