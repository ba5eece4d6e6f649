// Launches a graph in two streams.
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
    int *a = dev(), *h = pin();
    cudaStream_t s = stream(), t = stream();
    cudaMemset(a, 0, BYTES);
    cudaDeviceSynchronize();
    cudaGraph_t g, c;
    cudaGraphExec_t x, y;
    cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
    add<<<N / 256, 256, 0, s>>>(a, 1); // HERE
    cudaStreamEndCapture(s, &g);
    cudaGraphClone(&c, g);
    cudaGraphInstantiate(&x, g);
    cudaGraphInstantiate(&y, c);
    cudaGraphLaunch(x, s);
    cudaGraphLaunch(y, t);
    cudaDeviceSynchronize();
    cudaMemcpy(h, a, BYTES, cudaMemcpyDeviceToHost);
    return wrong(h, 2);
}
