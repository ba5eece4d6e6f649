// A helper uploads a temporary vector.
#include <stdio.h>
#include <stdlib.h>
#include <vector>

#define N 1024
#define BYTES (N * sizeof(int))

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

static void upload(int *d, cudaStream_t s) {
    std::vector<int> v(N, 5);
    cudaMemcpyAsync(d, v.data(), BYTES, cudaMemcpyHostToDevice, s); // HERE
}

int main() {
    int *d = dev(), *h = pin();
    cudaStream_t s = stream();
    upload(d, s);
    cudaMemcpyAsync(h, d, BYTES, cudaMemcpyDeviceToHost, s);
    cudaStreamSynchronize(s);
    return wrong(h, 5);
}
