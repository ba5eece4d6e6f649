// The snippets of exercise 1. The grader runs them, and reads the right answers off their order graphs.
#include <cuda_runtime_api.h>

__global__ void K1(void)
{
}

__global__ void K2(void)
{
}

static void f(void *)
{
}

static void g(cudaStream_t, cudaError_t, void *)
{
}

extern "C" void run_snippet(int snippet, cudaStream_t s1, cudaStream_t s2, cudaStream_t s3, void *h_a,
                            void *d_a, void *d_b, size_t bytes)
{
    switch (snippet) {
    case 1:
        cudaMemcpyAsync(d_a, h_a, bytes, cudaMemcpyHostToDevice, s1);
        cudaMemcpyAsync(d_b, h_a, bytes, cudaMemcpyHostToDevice, s2);
        break;
    case 2:
        K1<<<1, 1, 0, s1>>>();
        cudaMemcpy(d_b, d_a, bytes, cudaMemcpyDeviceToDevice);
        cudaLaunchHostFunc(s2, f, NULL);
        break;
    case 3:
        K1<<<1, 1, 0, s1>>>();
        cudaLaunchHostFunc(s1, f, NULL);
        K2<<<1, 1, 0, s2>>>();
        cudaLaunchHostFunc(s2, f, NULL);
        break;
    case 4:
        cudaStreamAddCallback(s1, g, NULL, 0);
        cudaLaunchHostFunc(s2, f, NULL);
        cudaStreamSynchronize(s2);
        K1<<<1, 1, 0, s3>>>();
        break;
    default:
        cudaLaunchHostFunc(s1, f, NULL);
        K1<<<1, 1, 0, s2>>>();
        cudaMemcpyAsync(d_a, h_a, bytes, cudaMemcpyHostToDevice, s1);
        break;
    }
}
