// A host function and main both log under a mutex.
#include <mutex>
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

std::mutex m;

static void say(const char *t) {
    std::lock_guard<std::mutex> g(m);
    puts(t);
}

int main() {
    int *d = dev(), *h = pin();
    cudaStream_t s = stream();
    fill<<<N / 256, 256, 0, s>>>(d, 1);
    cudaMemcpyAsync(h, d, BYTES, cudaMemcpyDeviceToHost, s);
    cudaLaunchHostFunc(
        s, [](void *) { say("downloaded"); }, 0);
    cudaStreamSynchronize(s);
    say("checking");
    int bad = h[0] != 1;
    cudaDeviceSynchronize();
    return bad;
}
