// An event keeps its place, so the wait may come after the first launch.
// exercise: 2
#include "lab0.h"

void filter_twice(const float *d_in, float *d_loud, float *d_soft, int n, cudaStream_t left,
                  cudaStream_t right)
{
    cudaEvent_t arrived;
    cudaEventCreateWithFlags(&arrived, cudaEventDisableTiming);
    cudaEventRecord(arrived, left);
    scale<<<blocks_for(n), THREADS, 0, left>>>(d_in, d_loud, n, GAIN);
    cudaStreamWaitEvent(right, arrived, 0);
    smooth<<<blocks_for(n), THREADS, 0, right>>>(d_in, d_soft, n);
    cudaEventDestroy(arrived);
}
