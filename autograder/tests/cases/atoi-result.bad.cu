// Parses a downloaded string.
#include <stdio.h>
#include <stdlib.h>

#define N 1024
#define BYTES (N * sizeof(int))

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
    char *d = (char *)dev(), *h = (char *)pin();
    cudaStream_t s = stream();
    sprintf(h, "11"); // as long as what is to come, so that strtol reads the same bytes of either
    cudaMemsetAsync(d, '7', 2, s);
    cudaMemcpyAsync(h, d, 2, cudaMemcpyDeviceToHost, s); // HERE
    long v = strtol(h, 0, 10);                           // HERE
    cudaStreamSynchronize(s);
    return v != 77;
}
