// The early record is kept, to cover the upload, and `scale` moves to the consumer.
// exercise: 3
#include "lab3.h"

void produce_and_consume(const float *d_in, float *d_mid, float *d_side, float *d_out, int n,
                         cudaStream_t producer, cudaStream_t consumer)
{
    static cudaEvent_t uploaded;
    if (uploaded == NULL)
        cudaEventCreate(&uploaded);
    cudaEventRecord(uploaded, producer);
    cudaStreamWaitEvent(consumer, uploaded);
    scale<<<blocks_for(n), THREADS, 0, consumer>>>(d_in, d_mid, n, 3.0f);
    smooth<<<blocks_for(n), THREADS, 0, consumer>>>(d_mid, d_out, n);
    square<<<blocks_for(n), THREADS, 0, producer>>>(d_in, d_side, n);
}
