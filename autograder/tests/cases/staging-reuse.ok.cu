// Uploads four chunks through one pinned buffer.
#include <algorithm>
#include <stdio.h>
#include <stdlib.h>

#define N 1024
#define BYTES (N * sizeof(int))

#define CHECK(call)                                 \
    do {                                            \
        cudaError_t e_ = (call);                    \
        if (e_ != cudaSuccess) {                    \
            printf("%s\n", cudaGetErrorString(e_)); \
            exit(1);                                \
        }                                           \
    } while (0)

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
    int *d = dev(4 * N), *h = pin(), *r = pin(4 * N);
    cudaStream_t s = stream();
    cudaEvent_t e = event();
    for (int c = 0; c < 4; c++) {
        if (c)
            cudaEventSynchronize(e);
        std::fill(h, h + N, c);
        CHECK(cudaMemcpyAsync(d + c * N, h, BYTES, cudaMemcpyHostToDevice, s));
        cudaEventRecord(e, s);
    }
    cudaMemcpyAsync(r, d, 4 * BYTES, cudaMemcpyDeviceToHost, s);
    cudaStreamSynchronize(s);
    return wrong(r + N, 1);
}
