// The result is copied out before the download is known to be done.
// exercise: 2
// score: 10
// expect: the host may read h_data before the copy has written it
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
    memcpy(out, h_data, bytes);
    cudaStreamSynchronize(stream);
    cudaFreeHost(h_data);
}
