// Captures a side branch.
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

static cudaEvent_t event(unsigned flags = cudaEventDisableTiming) {
    cudaEvent_t e;
    cudaEventCreateWithFlags(&e, flags);
    return e;
}

int main() {
    int *a = dev();
    cudaStream_t s = stream(), t = stream();
    cudaEvent_t f = event(), j = event();
    cudaGraph_t g;
    cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
    cudaEventRecord(f, s);
    cudaStreamWaitEvent(t, f);
    fill<<<N / 256, 256, 0, t>>>(a, 1);
    return cudaStreamEndCapture(s, &g) != cudaSuccess; // HERE
}
