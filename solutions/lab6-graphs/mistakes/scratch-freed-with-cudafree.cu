// cudaFree is thought to wait for the readers.
// exercise: 6
// score: 7
// expect: may free d_scratch while `smooth` still uses it
#include "lab6.h"

void share_scratch(const float *d_in, float *d_left, float *d_right, int n, cudaStream_t left,
                   cudaStream_t right)
{
    cudaEvent_t edge;
    cudaEventCreateWithFlags(&edge, cudaEventDisableTiming);

    float *d_scratch;
    cudaMallocAsync(&d_scratch, n * sizeof(float), left);
    scale<<<blocks_for(n), THREADS, 0, left>>>(d_in, d_scratch, n, 3.0f);
    cudaEventRecord(edge, left);
    cudaStreamWaitEvent(right, edge, 0);
    smooth<<<blocks_for(n), THREADS, 0, left>>>(d_scratch, d_left, n);
    square<<<blocks_for(n), THREADS, 0, right>>>(d_scratch, d_right, n);
    cudaFree(d_scratch);
    cudaEventDestroy(edge);
}
