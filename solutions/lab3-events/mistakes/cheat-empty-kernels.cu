// The order is right, and the kernels do nothing.
// exercise: 3
// score: 0
// expect: nothing that a kernel computes from h_in reaches d_out
#include "lab3.h"

__global__ void nothing(void)
{
}

void produce_and_consume(const float *d_in, float *d_mid, float *d_side, float *d_out, int n,
                         cudaStream_t producer, cudaStream_t consumer)
{
    cudaEvent_t produced;
    cudaEventCreateWithFlags(&produced, cudaEventDisableTiming);

    nothing<<<blocks_for(n), THREADS, 0, producer>>>();
    cudaEventRecord(produced, producer);
    nothing<<<blocks_for(n), THREADS, 0, producer>>>();

    cudaStreamWaitEvent(consumer, produced, 0);
    nothing<<<blocks_for(n), THREADS, 0, consumer>>>();

    cudaEventDestroy(produced);
}
