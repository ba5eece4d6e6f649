// The snippets of exercise 1. The grader runs them, and reads the right answers off their order graphs.
#include <cuda_runtime_api.h>

__global__ void A(void)
{
}

__global__ void B(void)
{
}

extern "C" void run_snippet(int snippet, cudaStream_t s0, cudaStream_t s1, cudaEvent_t e0, float *d_on0,
                            float *d_on1)
{
    switch (snippet) {
    case 1:
        A<<<1, 1>>>();
        cudaSetDevice(1);
        cudaStreamSynchronize(0);
        B<<<1, 1>>>();
        break;
    case 2:
        A<<<1, 1, 0, s0>>>();
        cudaEventRecord(e0, 0);
        cudaSetDevice(1);
        cudaStreamWaitEvent(0, e0, 0);
        B<<<1, 1, 0, s1>>>();
        break;
    case 3:
        A<<<1, 1>>>();
        cudaMemsetAsync(d_on0, 0, sizeof(float), s0);
        cudaSetDevice(1);
        cudaStreamSynchronize(s0);
        B<<<1, 1, 0, s1>>>();
        break;
    case 4:
        A<<<1, 1, 0, s0>>>();
        cudaSetDevice(1);
        cudaMemcpyPeerAsync(d_on1, 1, d_on0, 0, sizeof(float), s1);
        cudaDeviceSynchronize();
        B<<<1, 1, 0, s1>>>();
        break;
    default:
        A<<<1, 1, 0, s0>>>();
        cudaEventRecord(e0, s0);
        cudaSetDevice(1);
        cudaStreamWaitEvent(s1, e0, 0);
        cudaDeviceSynchronize();
        B<<<1, 1>>>();
        break;
    }
}
