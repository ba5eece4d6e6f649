// The host waits, instead of the consumer.
// exercise: 3
// score: 17
// expect: cudaEventSynchronize at line
// expect: makes the host wait
#include "lab3.h"

void produce_and_consume(const float *d_in, float *d_mid, float *d_side, float *d_out, int n,
                         cudaStream_t producer, cudaStream_t consumer)
{
    cudaEvent_t produced;
    cudaEventCreateWithFlags(&produced, cudaEventDisableTiming);

    scale<<<blocks_for(n), THREADS, 0, producer>>>(d_in, d_mid, n, 3.0f);
    cudaEventRecord(produced, producer);
    square<<<blocks_for(n), THREADS, 0, producer>>>(d_in, d_side, n);

    cudaEventSynchronize(produced);
    smooth<<<blocks_for(n), THREADS, 0, consumer>>>(d_mid, d_out, n);

    cudaEventDestroy(produced);
}
