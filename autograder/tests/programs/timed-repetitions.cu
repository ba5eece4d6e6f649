// status: 0
// expect: streamlab: no errors;
// Times three repetitions of a pipeline on the host clock.
#include <chrono>
#include <stdio.h>
#include <stdlib.h>

#define N 1024
#define BYTES (N * sizeof(int))

__global__ void add(int *p, int v)
{
    p[blockIdx.x * blockDim.x + threadIdx.x] += v;
}

static int wrong(const int *p, int v, int n = N)
{
    for (int i = 0; i < n; i++)
        if (p[i] != v)
            return 1;
    return 0;
}

static void set(int *p, int v, int n = N)
{
    for (int i = 0; i < n; i++)
        p[i] = v;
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
    int *h = pin(4 * N), *d = dev(4 * N);
    cudaStream_t s[4];
    for (auto &x : s)
        x = stream();
    set(h, 0, 4 * N);
    for (int r = 0; r < 3; r++) {
        auto t0 = std::chrono::steady_clock::now();
        for (int i = 0; i < 4; i++) {
            cudaMemcpyAsync(d + i * N, h + i * N, BYTES, cudaMemcpyHostToDevice, s[i]);
            add<<<N / 256, 256, 0, s[i]>>>(d + i * N, 1);
            cudaMemcpyAsync(h + i * N, d + i * N, BYTES, cudaMemcpyDeviceToHost, s[i]);
        }
        cudaDeviceSynchronize();
        printf("%ld\n", (long)(std::chrono::steady_clock::now() - t0).count());
    }
    return wrong(h, 3, 4 * N);
}
