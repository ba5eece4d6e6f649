// The host works until a query says that the stream is done.
// exercise: 3
#include "lab1.h"

void work_meanwhile(const float *h_x, float *h_y, float *d_x, float *d_y, int n, float a)
{
    size_t bytes = n * sizeof(float);
    cudaMemcpyAsync(d_x, h_x, bytes, cudaMemcpyHostToDevice, 0);
    cudaMemcpyAsync(d_y, h_y, bytes, cudaMemcpyHostToDevice, 0);
    saxpy<<<blocks_for(n), THREADS>>>(d_x, d_y, n, a);
    cudaMemcpyAsync(h_y, d_y, bytes, cudaMemcpyDeviceToHost, 0);

    do
        do_host_work();
    while (cudaStreamQuery(0) == cudaErrorNotReady);
}
