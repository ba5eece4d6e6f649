// Host functions count progress, which main prints.
#include <atomic>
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

std::atomic<int> finished;

int main() {
    int *d = dev(), *h = pin();
    cudaStream_t s = stream();
    fill<<<N / 256, 256, 0, s>>>(d, 1);
    cudaMemcpyAsync(h, d, BYTES, cudaMemcpyDeviceToHost, s); // HERE
    cudaLaunchHostFunc(
        s, [](void *) { finished++; }, 0);
    printf("%d finished\n", finished.load());
    int bad = h[0] != 1; // HERE
    cudaDeviceSynchronize();
    return bad;
}
