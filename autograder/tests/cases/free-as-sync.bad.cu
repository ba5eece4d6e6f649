// Frees a scratch buffer and reads the result.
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

static int *dev(int n = N) {
    int *p;
    cudaMalloc(&p, n * sizeof(int));
    return p;
}

static int *pin(int n = N) {
    int *p;
    cudaMallocHost(&p, n * sizeof(int));
    return p;
}

static cudaStream_t stream(unsigned flags = cudaStreamNonBlocking) {
    cudaStream_t s;
    cudaStreamCreateWithFlags(&s, flags);
    return s;
}

int main() {
    int *d = dev(), *t = dev(), *h = pin();
    cudaStream_t s = stream();
    fill<<<N / 256, 256, 0, s>>>(t, 2);
    twice<<<N / 256, 256, 0, s>>>(t, d);
    cudaMemcpyAsync(h, d, BYTES, cudaMemcpyDeviceToHost, s); // HERE
    cudaFree(t);
    return h[3] != 4; // HERE
}
