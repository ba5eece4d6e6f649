// A non-blocking stream, and a wait for the whole device.
// exercise: 3
#include "lab1.h"

void work_meanwhile(const float *h_x, float *h_y, float *d_x, float *d_y, int n, float a)
{
    size_t bytes = n * sizeof(float);
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaMemcpyAsync(d_x, h_x, bytes, cudaMemcpyHostToDevice, stream);
    cudaMemcpyAsync(d_y, h_y, bytes, cudaMemcpyHostToDevice, stream);
    saxpy<<<blocks_for(n), THREADS, 0, stream>>>(d_x, d_y, n, a);
    cudaMemcpyAsync(h_y, d_y, bytes, cudaMemcpyDeviceToHost, stream);

    do_host_work();
    cudaDeviceSynchronize();
    cudaStreamDestroy(stream);
}
