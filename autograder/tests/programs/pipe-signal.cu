// status: 0
// expect: streamlab: no errors;
// A host function wakes main through a pipe.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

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

int fd[2];
int main()
{
    int *d = dev(), *h = pin();
    cudaStream_t s = stream();
    pipe(fd);
    fill<<<N / 256, 256, 0, s>>>(d, 1);
    cudaMemcpyAsync(h, d, BYTES, cudaMemcpyDeviceToHost, s);
    cudaLaunchHostFunc(
        s, [](void *) { write(fd[1], "x", 1); }, 0);
    char c;
    read(fd[0], &c, 1);
    return wrong(h, 1);
}
