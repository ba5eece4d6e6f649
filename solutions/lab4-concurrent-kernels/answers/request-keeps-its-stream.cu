// One stream and one event serve every call. Any priority above the bulk job's will do.
// exercise: 5
#include "lab4.h"

void answer_request(float *d_request, int n, cudaStream_t origin)
{
    static cudaStream_t urgent;
    static cudaEvent_t edge;
    if (urgent == NULL) {
        cudaStreamCreateWithPriority(&urgent, cudaStreamDefault, -1);
        cudaEventCreate(&edge);
    }
    cudaEventRecord(edge, origin);
    cudaStreamWaitEvent(urgent, edge, 0);
    slow_step<<<blocks_for(n), THREADS, 0, urgent>>>(d_request, n);
    cudaEventRecord(edge, urgent);
    cudaStreamWaitEvent(origin, edge, 0);
}
