// status: 0
// expect: streamlab: no errors;
// Computes a reference serially, then the same in streams, and compares.
#include <stdio.h>
#include <stdlib.h>

#define N 1024
#define BYTES (N * sizeof(int))

__global__ void fill(int *p, int v)
{
    p[blockIdx.x * blockDim.x + threadIdx.x] = v;
}

static int *dev(int n = N)
{
    int *p;
    cudaMalloc(&p, n * sizeof(int));
    return p;
}

static int *pin(int n = N)
{
    int *p;
    cudaMallocHost(&p, n * sizeof(int));
    return p;
}

static cudaStream_t stream(unsigned flags = cudaStreamNonBlocking)
{
    cudaStream_t s;
    cudaStreamCreateWithFlags(&s, flags);
    return s;
}

int main()
{
    int *d = dev(2 * N), *e = dev(2 * N), *h = pin(2 * N), *r = pin(2 * N);
    fill<<<8, 256>>>(d, 1);
    cudaMemcpy(r, d, 2 * BYTES, cudaMemcpyDeviceToHost);
    for (int i = 0; i < 2; i++) {
        cudaStream_t s = stream(0);
        fill<<<N / 256, 256, 0, s>>>(e + i * N, 1);
        cudaMemcpyAsync(h + i * N, e + i * N, BYTES, cudaMemcpyDeviceToHost, s);
    }
    cudaDeviceSynchronize();
    return h[5] != r[5];
}
