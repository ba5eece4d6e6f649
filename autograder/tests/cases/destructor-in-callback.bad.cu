// A host function drops the last reference to a buffer.
#include <memory>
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

int main() {
    cudaStream_t s = stream();
    std::shared_ptr<int> p(dev(), [](int *q) { cudaFree(q); }); // HERE
    fill<<<N / 256, 256, 0, s>>>(p.get(), 1);
    auto *held = new std::shared_ptr<int>(std::move(p));
    cudaLaunchHostFunc(
        s, [](void *q) { delete (std::shared_ptr<int> *)q; }, held);
    cudaStreamSynchronize(s);
    return 0;
}
