// Captures a fork and a join.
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
    int *a = dev(), *b = dev(), *h = pin();
    cudaStream_t s = stream(), t = stream();
    cudaEvent_t f = event(), j = event();
    cudaGraph_t g;
    cudaGraphExec_t x;
    cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
    fill<<<N / 256, 256, 0, s>>>(a, 1);
    cudaEventRecord(f, s);
    cudaStreamWaitEvent(t, f);
    twice<<<N / 256, 256, 0, t>>>(a, b);
    cudaEventRecord(j, t);
    cudaStreamWaitEvent(s, j);
    cudaMemcpyAsync(h, b, BYTES, cudaMemcpyDeviceToHost, s);
    cudaStreamEndCapture(s, &g);
    cudaGraphInstantiate(&x, g, NULL, NULL, 0);
    for (int i = 0; i < 3; i++)
        cudaGraphLaunch(x, s);
    cudaStreamSynchronize(s);
    return wrong(h, 2);
}
