// Waiting for the device covers the upload, and the whole bulk job too.
// exercise: 5
// score: 7
// expect: the request cannot overlap the bulk job
#include "lab4.h"

void answer_request(float *d_request, int n, cudaStream_t origin)
{
    int least, greatest;
    cudaDeviceGetStreamPriorityRange(&least, &greatest);
    cudaStream_t urgent;
    cudaEvent_t answered;
    cudaStreamCreateWithPriority(&urgent, cudaStreamNonBlocking, greatest);
    cudaEventCreateWithFlags(&answered, cudaEventDisableTiming);

    cudaDeviceSynchronize();
    slow_step<<<blocks_for(n), THREADS, 0, urgent>>>(d_request, n);
    cudaEventRecord(answered, urgent);
    cudaStreamWaitEvent(origin, answered, 0);

    cudaEventDestroy(answered);
    cudaStreamDestroy(urgent);
}
