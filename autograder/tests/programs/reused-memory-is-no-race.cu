// Callbacks of two streams and the host go through more heap and device memory than the kit keeps aside.
// status: 0
// expect: streamlab: no errors;
#include <stdlib.h>
#include <string.h>

static void churn(void *)
{
    for (int i = 0; i < 40; i++)
        free(memset(malloc(4 << 20), i, 64));
}

int main(void)
{
    cudaStream_t streams[2];
    for (int s = 0; s < 2; s++) {
        cudaStreamCreate(&streams[s]);
        cudaLaunchHostFunc(streams[s], churn, NULL);
        churn(NULL);
    }
    cudaDeviceSynchronize();
    for (int i = 0; i < 4500; i++) {
        void *d;
        cudaMallocAsync(&d, 256, streams[i % 2]);
        cudaMemsetAsync(d, 0, 256, streams[i % 2]);
        cudaFreeAsync(d, streams[i % 2]);
    }
    cudaDeviceSynchronize();
}
