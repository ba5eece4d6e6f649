// A host function holds a stream until main has prepared the input.
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>

#define N 1024
#define BYTES (N * sizeof(int))

__global__ void add(int *p, int v) {
    p[blockIdx.x * blockDim.x + threadIdx.x] += v;
}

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

sem_t gate;

int main() {
    int *d = dev(), *h = pin(), *r = pin();
    cudaStream_t s = stream();
    sem_init(&gate, 0, 0);
    add<<<N / 256, 256, 0, s>>>(d, 0);
    cudaStreamSynchronize(s);
    cudaLaunchHostFunc(
        s, [](void *) { sem_wait(&gate); }, 0);
    cudaMemcpyAsync(d, h, BYTES, cudaMemcpyHostToDevice, s);
    add<<<N / 256, 256, 0, s>>>(d, 1);
    cudaMemcpyAsync(r, d, BYTES, cudaMemcpyDeviceToHost, s);
    for (int i = 0; i < N; i++)
        h[i] = 2;
    sem_post(&gate);
    cudaStreamSynchronize(s);
    return wrong(r, 3);
}
