// A larger number is less urgent, and is clamped to 0 without an error.
// exercise: 5
// score: 9
// expect: waits 3.0 ms on the model; its stream has priority 0
#include "lab4.h"

void answer_request(float *d_request, int n, cudaStream_t origin)
{
    cudaStream_t urgent;
    cudaEvent_t uploaded, answered;
    cudaStreamCreateWithPriority(&urgent, cudaStreamNonBlocking, 5);
    cudaEventCreateWithFlags(&uploaded, cudaEventDisableTiming);
    cudaEventCreateWithFlags(&answered, cudaEventDisableTiming);

    cudaEventRecord(uploaded, origin);
    cudaStreamWaitEvent(urgent, uploaded, 0);
    slow_step<<<blocks_for(n), THREADS, 0, urgent>>>(d_request, n);
    cudaEventRecord(answered, urgent);
    cudaStreamWaitEvent(origin, answered, 0);

    cudaEventDestroy(uploaded);
    cudaEventDestroy(answered);
    cudaStreamDestroy(urgent);
}
