// Times each of four kernels.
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

static cudaEvent_t event(unsigned flags = cudaEventDisableTiming) {
    cudaEvent_t e;
    cudaEventCreateWithFlags(&e, flags);
    return e;
}

int main() {
    int *h = pin(4 * N), *d = dev(4 * N);
    cudaEvent_t a = event(0), e[4];
    cudaEventRecord(a, 0);
    for (int i = 0; i < 4; i++) {
        cudaStream_t s = stream(0);
        e[i] = event(0);
        fill<<<N / 256, 256, 0, s>>>(d + i * N, 2);
        cudaEventRecord(e[i], s);
    }
    cudaMemcpy(h, d, 4 * BYTES, cudaMemcpyDeviceToHost);
    cudaDeviceSynchronize();
    float ms;
    for (auto x : e)
        cudaEventElapsedTime(&ms, a, x);
    return wrong(h, 2, 4 * N);
}
