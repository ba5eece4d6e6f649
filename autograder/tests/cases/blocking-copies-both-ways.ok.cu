// Runs four chunks in four streams.
#include <stdio.h>
#include <stdlib.h>

#define N 1024
#define BYTES (N * sizeof(int))

__global__ void add(int *p, int v) {
    p[blockIdx.x * blockDim.x + threadIdx.x] += v;
}

static int wrong(const int *p, int v, int n = N) {
    for (int i = 0; i < n; i++)
        if (p[i] != v)
            return 1;
    return 0;
}

static void set(int *p, int v, int n = N) {
    for (int i = 0; i < n; i++)
        p[i] = v;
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
    int *d = dev(4 * N), *h = pin(4 * N);
    set(h, 1, 4 * N);
    for (int i = 0; i < 4; i++) {
        cudaStream_t s = stream(0);
        cudaMemcpyAsync(d + i * N, h + i * N, BYTES, cudaMemcpyHostToDevice, s);
        add<<<N / 256, 256, 0, s>>>(d + i * N, 1);
        cudaMemcpyAsync(h + i * N, d + i * N, BYTES, cudaMemcpyDeviceToHost, s);
    }
    cudaDeviceSynchronize();
    return wrong(h, 2, 4 * N);
}
