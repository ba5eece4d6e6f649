// The snippets of exercise 1. The grader runs them, and reads the right answers off their order graphs.
#include <cuda_runtime_api.h>

__global__ void A(void)
{
}

__global__ void B(void)
{
}

extern "C" void run_snippet(int snippet, cudaStream_t s1, cudaStream_t s2, cudaStream_t non_blocking,
                            int *h_value, int *d_value)
{
    switch (snippet) {
    case 1:
        A<<<1, 1, 0, s1>>>();
        cudaMemset(d_value, 0, sizeof(int));
        B<<<1, 1, 0, s2>>>();
        break;
    case 2:
        A<<<1, 1, 0, s1>>>();
        cudaMemset(d_value, 0, sizeof(int));
        B<<<1, 1, 0, non_blocking>>>();
        break;
    case 3:
        A<<<1, 1, 0, non_blocking>>>();
        cudaMemcpy(h_value, d_value, sizeof(int), cudaMemcpyDeviceToHost);
        B<<<1, 1>>>();
        break;
    case 4:
        A<<<1, 1, 0, s1>>>();
        cudaMemcpy(h_value, d_value, sizeof(int), cudaMemcpyDeviceToHost);
        B<<<1, 1, 0, non_blocking>>>();
        break;
    default:
        A<<<1, 1, 0, s1>>>();
        cudaMemsetAsync(d_value, 0, sizeof(int), cudaStreamPerThread);
        B<<<1, 1, 0, s2>>>();
        break;
    }
}
