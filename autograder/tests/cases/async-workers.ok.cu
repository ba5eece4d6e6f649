// Two std::async tasks each fill half of a result.
#include <future>
#include <stdio.h>
#include <stdlib.h>
#include <vector>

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

int main() {
    int *d = dev(2 * N), *h = pin(2 * N);
    std::vector<std::future<void>> tasks;
    for (int t = 0; t < 2; t++)
        tasks.push_back(std::async(std::launch::async, [=] {
            cudaStream_t s = stream();
            fill<<<N / 256, 256, 0, s>>>(d + t * N, 4);
            cudaMemcpyAsync(h + t * N, d + t * N, BYTES, cudaMemcpyDeviceToHost, s);
            cudaStreamSynchronize(s);
            cudaStreamDestroy(s);
        }));
    for (auto &t : tasks)
        t.get();
    int bad = h[0] != 4 || h[N] != 4;
    cudaDeviceSynchronize();
    return bad;
}
