// Lab 0: the reference solution.
#include "lab0.h"

void amplify(const float *h_in, float *h_out, float *d_data, int n, cudaStream_t stream)
{
    cudaMemcpyAsync(d_data, h_in, n * sizeof *h_in, cudaMemcpyHostToDevice, stream);
    scale<<<blocks_for(n), THREADS, 0, stream>>>(d_data, d_data, n, GAIN);
    cudaMemcpyAsync(h_out, d_data, n * sizeof *h_out, cudaMemcpyDeviceToHost, stream);
}

void filter_twice(const float *d_in, float *d_loud, float *d_soft, int n, cudaStream_t left,
                  cudaStream_t right)
{
    cudaEvent_t arrived;
    cudaEventCreateWithFlags(&arrived, cudaEventDisableTiming);
    cudaEventRecord(arrived, left);
    cudaStreamWaitEvent(right, arrived, 0);
    scale<<<blocks_for(n), THREADS, 0, left>>>(d_in, d_loud, n, GAIN);
    smooth<<<blocks_for(n), THREADS, 0, right>>>(d_in, d_soft, n);
    cudaEventDestroy(arrived);
}
