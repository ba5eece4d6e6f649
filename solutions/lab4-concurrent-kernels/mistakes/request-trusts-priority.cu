// It expects the urgent kernel to come before the download, with no join.
// exercise: 5
// score: 10
// expect: error[race]
// expect: before `slow_step` has written it
#include "lab4.h"

void answer_request(float *d_request, int n, cudaStream_t origin)
{
    int least, greatest;
    cudaDeviceGetStreamPriorityRange(&least, &greatest);
    cudaStream_t urgent;
    cudaEvent_t uploaded;
    cudaStreamCreateWithPriority(&urgent, cudaStreamNonBlocking, greatest);
    cudaEventCreateWithFlags(&uploaded, cudaEventDisableTiming);

    cudaEventRecord(uploaded, origin);
    cudaStreamWaitEvent(urgent, uploaded, 0);
    slow_step<<<blocks_for(n), THREADS, 0, urgent>>>(d_request, n);

    cudaEventDestroy(uploaded);
    cudaStreamDestroy(urgent);
}
