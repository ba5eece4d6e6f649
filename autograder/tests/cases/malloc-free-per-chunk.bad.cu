// Gives each chunk a temporary.
#include <stdio.h>
#include <stdlib.h>

#define N 1024
#define BYTES (N * sizeof(int))

__global__ void fill(int *p, int v) {
    p[blockIdx.x * blockDim.x + threadIdx.x] = v;
}

static int wrong(const int *p, int v, int n = N) {
    for (int i = 0; i < n; i++)
        if (p[i] != v)
            return 1;
    return 0;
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
    int *h = pin(4 * N);
    for (int i = 0; i < 4; i++) {
        cudaStream_t s = stream();
        int *t;
        cudaMalloc(&t, BYTES);
        fill<<<N / 256, 256, 0, s>>>(t, 2);
        cudaMemcpyAsync(h + i * N, t, BYTES, cudaMemcpyDeviceToHost, s);
        cudaFree(t); // HERE
    }
    cudaDeviceSynchronize();
    return wrong(h, 2, 4 * N);
}
