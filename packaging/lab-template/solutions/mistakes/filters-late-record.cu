// The event covers `scale` too.
// exercise: 2
// score: 44
// expect: computing d_loud cannot overlap computing d_soft
#include "lab0.h"

void filter_twice(const float *d_in, float *d_loud, float *d_soft, int n, cudaStream_t left,
                  cudaStream_t right)
{
    cudaEvent_t arrived;
    cudaEventCreateWithFlags(&arrived, cudaEventDisableTiming);
    scale<<<blocks_for(n), THREADS, 0, left>>>(d_in, d_loud, n, GAIN);
    cudaEventRecord(arrived, left);
    cudaStreamWaitEvent(right, arrived, 0);
    smooth<<<blocks_for(n), THREADS, 0, right>>>(d_in, d_soft, n);
    cudaEventDestroy(arrived);
}
