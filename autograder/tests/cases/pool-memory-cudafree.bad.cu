// Frees stream-ordered memory with cudaFree.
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
    int *a, *h = pin();
    cudaStream_t s = stream();
    cudaMallocAsync(&a, BYTES, s);
    fill<<<N / 256, 256, 0, s>>>(a, 1);
    cudaMemcpyAsync(h, a, BYTES, cudaMemcpyDeviceToHost, s); // HERE
    cudaFree(a);                                             // HERE
    cudaStreamSynchronize(s);
    return wrong(h, 1);
}
