// The order and the priority are right, and the kernel does nothing.
// exercise: 5
// score: 0
// expect: nothing that a kernel computes from h_in reaches d_request
#include "lab4.h"

__global__ void nothing(void)
{
}

void answer_request(float *d_request, int n, cudaStream_t origin)
{
    int least, greatest;
    cudaDeviceGetStreamPriorityRange(&least, &greatest);
    cudaStream_t urgent;
    cudaEvent_t uploaded, answered;
    cudaStreamCreateWithPriority(&urgent, cudaStreamNonBlocking, greatest);
    cudaEventCreateWithFlags(&uploaded, cudaEventDisableTiming);
    cudaEventCreateWithFlags(&answered, cudaEventDisableTiming);

    cudaEventRecord(uploaded, origin);
    cudaStreamWaitEvent(urgent, uploaded, 0);
    nothing<<<blocks_for(n), THREADS, 0, urgent>>>();
    cudaEventRecord(answered, urgent);
    cudaStreamWaitEvent(origin, answered, 0);

    cudaEventDestroy(uploaded);
    cudaEventDestroy(answered);
    cudaStreamDestroy(urgent);
}
