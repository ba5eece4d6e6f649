// A kernel reads the other device's memory.
#include <stdio.h>
#include <stdlib.h>

#define N 1024
#define BYTES (N * sizeof(int))

__global__ void fill(int *p, int v) {
    p[blockIdx.x * blockDim.x + threadIdx.x] = v;
}

__global__ void twice(const int *in, int *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = 2 * in[i];
}

static int wrong(const int *p, int v, int n = N) {
    for (int i = 0; i < n; i++)
        if (p[i] != v)
            return 1;
    return 0;
}

static int *dev(int n = N) {
    int *p;
    cudaMalloc(&p, n * sizeof(int));
    return p;
}

int main() {
    int *a = dev(), h[N];
    fill<<<N / 256, 256>>>(a, 1);
    cudaDeviceSynchronize();
    cudaDeviceEnablePeerAccess(1, 0);
    cudaSetDevice(1);
    int *b = dev();
    twice<<<N / 256, 256>>>(a, b); // HERE
    cudaMemcpy(h, b, BYTES, cudaMemcpyDeviceToHost);
    return wrong(h, 2);
}
