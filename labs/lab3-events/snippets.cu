// The snippets of exercise 1. The grader runs them, and reads the right answers off their order graphs.
#include <cuda_runtime_api.h>

__global__ void A(void)
{
}

__global__ void B(void)
{
}

extern "C" void run_snippet(int snippet, cudaStream_t s1, cudaStream_t s2, cudaStream_t s3, cudaEvent_t e)
{
    switch (snippet) {
    case 1:
        cudaEventRecord(e, s1);
        A<<<1, 1, 0, s1>>>();
        cudaStreamWaitEvent(s2, e, 0);
        B<<<1, 1, 0, s2>>>();
        break;
    case 2:
        A<<<1, 1, 0, s1>>>();
        cudaEventRecord(e, s1);
        cudaStreamWaitEvent(s2, e, 0);
        cudaEventRecord(e, s3);
        B<<<1, 1, 0, s2>>>();
        break;
    case 3:
        A<<<1, 1, 0, s1>>>();
        cudaStreamWaitEvent(s2, e, 0);
        cudaEventRecord(e, s1);
        B<<<1, 1, 0, s2>>>();
        break;
    case 4:
        A<<<1, 1, 0, s1>>>();
        cudaEventRecord(e, s1);
        cudaEventRecord(e, s3);
        cudaStreamWaitEvent(s2, e, 0);
        B<<<1, 1, 0, s2>>>();
        break;
    default:
        A<<<1, 1, 0, s1>>>();
        cudaEventRecord(e, s1);
        cudaStreamWaitEvent(s3, e, 0);
        cudaEventRecord(e, s3);
        cudaStreamWaitEvent(s2, e, 0);
        B<<<1, 1, 0, s2>>>();
        break;
    }
}
