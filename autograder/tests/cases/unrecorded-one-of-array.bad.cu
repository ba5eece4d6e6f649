// Waits for an event per stream.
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
    int *d = dev(3 * N), *h = pin(3 * N);
    cudaEvent_t e[3];
    for (int i = 0; i < 3; i++) {
        cudaStream_t s = stream(0);
        e[i] = event();
        fill<<<N / 256, 256, 0, s>>>(d + i * N, 1);
        if (i < 2)
            cudaEventRecord(e[i], s);
    }
    for (int i = 0; i < 3; i++)
        cudaEventSynchronize(e[i]); // HERE
    cudaMemcpy(h, d, 3 * BYTES, cudaMemcpyDeviceToHost);
    return wrong(h, 1, 3 * N);
}
