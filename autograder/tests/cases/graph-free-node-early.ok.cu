// Builds a graph with its own allocation.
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
    int *h = pin();
    cudaGraph_t g;
    cudaGraphCreate(&g, 0);
    cudaGraphNode_t a, m, c, f, n;
    cudaMemAllocNodeParams p = {};
    p.bytesize = BYTES;
    p.poolProps.allocType = cudaMemAllocationTypePinned;
    p.poolProps.location.type = cudaMemLocationTypeDevice;
    CHECK(cudaGraphAddMemAllocNode(&a, g, 0, 0, &p));
    cudaMemsetParams z = {p.dptr, 0, 5, 4, N, 1};
    CHECK(cudaGraphAddMemsetNode(&m, g, &a, 1, &z));
    cudaGraphAddMemcpyNode1D(&c, g, &m, 1, h, p.dptr, BYTES, cudaMemcpyDeviceToHost);
    cudaGraphAddMemFreeNode(&f, g, &c, 1, p.dptr);
    cudaHostNodeParams hp = {[](void *q) { printf("%d\n", *(int *)q); }, h};
    cudaGraphAddHostNode(&n, g, &c, 1, &hp);
    cudaGraphExec_t x;
    CHECK(cudaGraphInstantiate(&x, g));
    cudaStream_t s = stream();
    cudaGraphLaunch(x, s);
    cudaGraphLaunch(x, s);
    cudaStreamSynchronize(s);
    return wrong(h, 5);
}
