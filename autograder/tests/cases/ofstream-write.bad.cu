// Writes a result to a file. It exceeds the file buffer, so every libstdc++ writes it in one call.
#include <fstream>
#include <stdio.h>
#include <stdlib.h>

#define N 4096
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
    int *d = dev(), *h = pin();
    cudaStream_t s = stream();
    fill<<<N / 256, 256, 0, s>>>(d, 1);
    std::ofstream f("/dev/null", std::ios::binary);
    cudaMemcpyAsync(h, d, BYTES, cudaMemcpyDeviceToHost, s); // HERE
    f.write((char *)h, BYTES);                               // HERE
    cudaStreamSynchronize(s);
    return wrong(h, 1);
}
