// status: 0
// expect: streamlab: no errors;
// Keeps four chunks in flight, each with buffers of its own.
#include <stdio.h>
#include <stdlib.h>

#define N 1024
#define BYTES (N * sizeof(int))

__global__ void fill(int *p, int v)
{
    p[blockIdx.x * blockDim.x + threadIdx.x] = v;
}

static int wrong(const int *p, int v, int n = N)
{
    for (int i = 0; i < n; i++)
        if (p[i] != v)
            return 1;
    return 0;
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
    int *d = dev(12 * N), *h = pin(12 * N);
    cudaStream_t s[4];
    for (auto &x : s)
        x = stream();
    for (int c = 0; c < 12; c++) {
        cudaStreamSynchronize(s[c % 4]);
        fill<<<N / 256, 256, 0, s[c % 4]>>>(d + c * N, 1);
        cudaMemcpyAsync(h + c * N, d + c * N, BYTES, cudaMemcpyDeviceToHost, s[c % 4]);
    }
    cudaDeviceSynchronize();
    return wrong(h, 1, 12 * N);
}
