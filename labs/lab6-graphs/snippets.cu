// The snippets of exercise 1. The grader runs them, and reads the right answers off their order graphs.
#include <cuda_runtime_api.h>

__global__ void A(void)
{
}

__global__ void B(void)
{
}

extern "C" void run_snippet(int snippet, cudaStream_t s1, cudaStream_t s2, cudaEvent_t e)
{
    cudaGraph_t graph = NULL;
    cudaGraphExec_t exec = NULL;
    void *p = NULL;
    switch (snippet) {
    case 1:
        cudaStreamBeginCapture(s1, cudaStreamCaptureModeGlobal);
        B<<<1, 1, 0, s1>>>();
        cudaStreamEndCapture(s1, &graph);
        cudaGraphInstantiate(&exec, graph, 0);
        A<<<1, 1, 0, s1>>>();
        cudaGraphLaunch(exec, s1);
        break;
    case 2:
        A<<<1, 1, 0, s1>>>();
        cudaStreamBeginCapture(s1, cudaStreamCaptureModeGlobal);
        B<<<1, 1, 0, s1>>>();
        cudaStreamEndCapture(s1, &graph);
        cudaGraphInstantiate(&exec, graph, 0);
        cudaGraphLaunch(exec, s2);
        break;
    case 3:
        cudaStreamBeginCapture(s1, cudaStreamCaptureModeGlobal);
        cudaEventRecord(e, s1);
        A<<<1, 1, 0, s1>>>();
        cudaStreamWaitEvent(s2, e, 0);
        B<<<1, 1, 0, s2>>>();
        cudaEventRecord(e, s2);
        cudaStreamWaitEvent(s1, e, 0);
        cudaStreamEndCapture(s1, &graph);
        cudaGraphInstantiate(&exec, graph, 0);
        cudaGraphLaunch(exec, s1);
        break;
    case 4:
        cudaStreamBeginCapture(s1, cudaStreamCaptureModeGlobal);
        B<<<1, 1, 0, s1>>>();
        cudaStreamEndCapture(s1, &graph);
        cudaGraphInstantiate(&exec, graph, 0);
        A<<<1, 1, 0, s1>>>();
        cudaGraphLaunch(exec, s1);
        cudaGraphLaunch(exec, s2);
        break;
    default:
        cudaMallocAsync(&p, 1024, s1);
        A<<<1, 1, 0, s1>>>();
        cudaFreeAsync(p, s1);
        cudaMallocAsync(&p, 1024, s2);
        B<<<1, 1, 0, s2>>>();
        cudaFreeAsync(p, s2);
        break;
    }
    if (graph != NULL) {
        cudaGraphExecDestroy(exec);
        cudaGraphDestroy(graph);
    }
}
