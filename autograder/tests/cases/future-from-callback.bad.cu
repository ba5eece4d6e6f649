// A host function fulfils a promise that main waits for.
#include <future>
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

static void done(void *p) {
    ((std::promise<void> *)p)->set_value();
}

int main() {
    int *d = dev(), *h = pin();
    cudaStream_t s = stream();
    std::promise<void> ready;
    auto f = ready.get_future();
    fill<<<N / 256, 256, 0, s>>>(d, 3);
    cudaLaunchHostFunc(s, done, &ready);
    cudaMemcpyAsync(h, d, BYTES, cudaMemcpyDeviceToHost, s); // HERE
    f.wait();
    int bad = h[5] != 3; // HERE
    cudaStreamSynchronize(s);
    return bad;
}
