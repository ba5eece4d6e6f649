// Host functions count finished chunks under a mutex.
#include <condition_variable>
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
std::condition_variable cv;
bool done[2];

static void finish(void *p) {
    std::lock_guard<std::mutex> g(m);
    *(bool *)p = true;
    cv.notify_all();
}

int main() {
    int *d = dev(2 * N), *h = pin(2 * N);
    for (int t = 0; t < 2; t++) {
        cudaStream_t s = stream();
        fill<<<N / 256, 256, 0, s>>>(d + t * N, 4);
        cudaMemcpyAsync(h + t * N, d + t * N, BYTES, cudaMemcpyDeviceToHost, s);
        cudaLaunchHostFunc(s, finish, &done[t]);
    }
    {
        std::unique_lock<std::mutex> l(m);
        cv.wait(l, [] { return done[0] && done[1]; });
    }
    int bad = h[0] != 4 || h[N] != 4;
    cudaDeviceSynchronize();
    return bad;
}
