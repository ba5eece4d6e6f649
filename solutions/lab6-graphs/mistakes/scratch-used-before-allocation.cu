// The allocation is in a stream that `scale` does not wait for.
// exercise: 6
// score: 12
// expect: `scale` may use d_scratch before
#include "lab6.h"

void share_scratch(const float *d_in, float *d_left, float *d_right, int n, cudaStream_t left,
                   cudaStream_t right)
{
    cudaStream_t cleanup;
    cudaEvent_t filled, left_done, right_done;
    cudaStreamCreateWithFlags(&cleanup, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&filled, cudaEventDisableTiming);
    cudaEventCreateWithFlags(&left_done, cudaEventDisableTiming);
    cudaEventCreateWithFlags(&right_done, cudaEventDisableTiming);

    float *d_scratch;
    cudaMallocAsync(&d_scratch, n * sizeof(float), cleanup);
    scale<<<blocks_for(n), THREADS, 0, left>>>(d_in, d_scratch, n, 3.0f);
    cudaEventRecord(filled, left);

    smooth<<<blocks_for(n), THREADS, 0, left>>>(d_scratch, d_left, n);
    cudaEventRecord(left_done, left);
    cudaStreamWaitEvent(right, filled, 0);
    square<<<blocks_for(n), THREADS, 0, right>>>(d_scratch, d_right, n);
    cudaEventRecord(right_done, right);

    cudaStreamWaitEvent(cleanup, left_done, 0);
    cudaStreamWaitEvent(cleanup, right_done, 0);
    cudaFreeAsync(d_scratch, cleanup);

    cudaEventDestroy(filled);
    cudaEventDestroy(left_done);
    cudaEventDestroy(right_done);
    cudaStreamDestroy(cleanup);
}
