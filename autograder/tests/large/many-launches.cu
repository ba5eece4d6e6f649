// 16M elements through 100 launches of a stencil, which alternate between two streams.
// With -DMISTAKE the last launch does not wait for the one before.
#include <stdio.h>
#include <vector>

enum { N = 16 << 20, LAUNCHES = 100, THREADS = 256 };

__global__ void spread(const int *in, int *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = max(in[i], max(in[max(i - 1, 0)], in[min(i + 1, N - 1)]));
}

int main(void)
{
    std::vector<int> cells(N);
    cells[N / 2] = 1;
    int *d[2];
    cudaStream_t streams[2];
    cudaEvent_t done;
    cudaEventCreate(&done);
    for (int b = 0; b < 2; b++) {
        cudaMalloc(&d[b], N * sizeof(int));
        cudaStreamCreate(&streams[b]);
    }
    cudaMemcpy(d[0], cells.data(), N * sizeof(int), cudaMemcpyHostToDevice);
    for (int step = 0; step < LAUNCHES; step++) {
        int b = step % 2;
#ifdef MISTAKE
        if (step < LAUNCHES - 1)
#endif
            cudaStreamWaitEvent(streams[b], done);
        spread<<<N / THREADS, THREADS, 0, streams[b]>>>(d[b], d[1 - b]);
        cudaEventRecord(done, streams[b]);
    }
    cudaMemcpy(cells.data(), d[0], N * sizeof(int), cudaMemcpyDeviceToHost);

    int reached = 0;
    for (int i = 0; i < N; i++)
        reached += cells[i];
    printf("%d wrong\n", reached - (2 * LAUNCHES + 1));
    return reached != 2 * LAUNCHES + 1;
}
