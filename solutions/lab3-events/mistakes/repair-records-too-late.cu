// The record covers the side job too.
// exercise: 3
// score: 16
// expect: computing d_side cannot overlap computing d_out
// expect: waits for more than it needs
#include "lab3.h"

void produce_and_consume(const float *d_in, float *d_mid, float *d_side, float *d_out, int n,
                         cudaStream_t producer, cudaStream_t consumer)
{
    cudaEvent_t produced;
    cudaEventCreateWithFlags(&produced, cudaEventDisableTiming);

    scale<<<blocks_for(n), THREADS, 0, producer>>>(d_in, d_mid, n, 3.0f);
    square<<<blocks_for(n), THREADS, 0, producer>>>(d_in, d_side, n);

    cudaEventRecord(produced, producer);
    cudaStreamWaitEvent(consumer, produced, 0);
    smooth<<<blocks_for(n), THREADS, 0, consumer>>>(d_mid, d_out, n);

    cudaEventDestroy(produced);
}
