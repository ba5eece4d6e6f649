// Reverses through dynamic shared memory.
#include <stdio.h>
#include <stdlib.h>

#define N 1024
#define BYTES (N * sizeof(int))

__global__ void fill(int *p, int v) {
    p[blockIdx.x * blockDim.x + threadIdx.x] = v;
}

static int *dev(int n = N) {
    int *p;
    cudaMalloc(&p, n * sizeof(int));
    return p;
}

static cudaStream_t stream(unsigned flags = cudaStreamNonBlocking) {
    cudaStream_t s;
    cudaStreamCreateWithFlags(&s, flags);
    return s;
}

__global__ void rev(int *p) {
    extern __shared__ int t[];
    t[threadIdx.x] = p[threadIdx.x];
    __syncthreads();
    p[threadIdx.x] = t[N - 1 - threadIdx.x];
}

int main() {
    int *d = dev();
    cudaStream_t s = stream();
    fill<<<N / 256, 256, 0, s>>>(d, 1);
    rev<<<1, N, BYTES, s>>>(d);
    return cudaDeviceSynchronize() != 0;
}
