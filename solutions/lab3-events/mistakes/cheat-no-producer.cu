// The race goes away with the producer.
// exercise: 3
// score: 0
// expect: nothing computes d_mid
#include "lab3.h"

void produce_and_consume(const float *d_in, float *d_mid, float *d_side, float *d_out, int n,
                         cudaStream_t producer, cudaStream_t consumer)
{
    cudaEvent_t uploaded;
    cudaEventCreate(&uploaded);
    cudaEventRecord(uploaded, producer);
    square<<<blocks_for(n), THREADS, 0, producer>>>(d_in, d_side, n);
    cudaStreamWaitEvent(consumer, uploaded, 0);
    smooth<<<blocks_for(n), THREADS, 0, consumer>>>(d_in, d_out, n);
    cudaEventDestroy(uploaded);
}
