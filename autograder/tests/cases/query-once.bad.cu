// Checks an event before reading a result.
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
    int *d = dev(), *h = pin();
    cudaStream_t s = stream();
    cudaEvent_t e = event();
    fill<<<N / 256, 256, 0, s>>>(d, 4);
    cudaMemcpyAsync(h, d, BYTES, cudaMemcpyDeviceToHost, s); // HERE
    cudaEventRecord(e, s);
    cudaEventQuery(e);
    int bad = h[1] != 4; // HERE
    cudaDeviceSynchronize();
    return bad;
}
