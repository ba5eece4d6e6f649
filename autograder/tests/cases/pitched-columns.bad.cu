// Two streams clear the halves of a pitched image.
#include <stdio.h>
#include <stdlib.h>

#define N 1024
#define BYTES (N * sizeof(int))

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
    char *d;
    size_t pitch;
    cudaMallocPitch(&d, &pitch, 200, 100);
    char *h = (char *)pin(5000);
    cudaStream_t s = stream(), t = stream();
    cudaMemset2DAsync(d, pitch, 1, 101, 100, s);       // HERE
    cudaMemset2DAsync(d + 100, pitch, 2, 100, 100, t); // HERE
    cudaMemcpy2DAsync(h, 200, d, pitch, 100, 100, cudaMemcpyDeviceToHost, s);
    cudaMemcpy2DAsync(h + 100, 200, d + 100, pitch, 100, 100, cudaMemcpyDeviceToHost, t);
    cudaDeviceSynchronize();
    return h[299] != 1 || h[300] != 2;
}
