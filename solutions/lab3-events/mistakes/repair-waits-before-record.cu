// The wait is issued while the event is still empty.
// exercise: 3
// score: 9
// expect: error[race]: `smooth` may read d_mid before `scale` has written it
// expect: comes before `produced` is recorded
// expect: so it waits for nothing
#include "lab3.h"

void produce_and_consume(const float *d_in, float *d_mid, float *d_side, float *d_out, int n,
                         cudaStream_t producer, cudaStream_t consumer)
{
    cudaEvent_t produced;
    cudaEventCreateWithFlags(&produced, cudaEventDisableTiming);

    cudaStreamWaitEvent(consumer, produced, 0);
    scale<<<blocks_for(n), THREADS, 0, producer>>>(d_in, d_mid, n, 3.0f);
    cudaEventRecord(produced, producer);
    square<<<blocks_for(n), THREADS, 0, producer>>>(d_in, d_side, n);

    smooth<<<blocks_for(n), THREADS, 0, consumer>>>(d_mid, d_out, n);

    cudaEventDestroy(produced);
}
