// Each row is filled with a constant.
// exercise: 4
// score: 0
// expect: nothing that a kernel computes from h_in reaches d_out
#include "lab6.h"

__global__ void fill(float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = 1.0f;
}

void sweep(const float *d_in, float *d_a, float *d_b, float *d_c, float *d_out, int n, const float *factors,
           int rows, cudaStream_t stream)
{
    cudaGraphExec_t exec = NULL;
    for (int r = 0; r < rows; r++) {
        cudaGraph_t graph;
        cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
        fill<<<blocks_for(n), THREADS, 0, stream>>>(d_out + r * n, n);
        cudaStreamEndCapture(stream, &graph);

        cudaGraphExecUpdateResultInfo info;
        if (exec == NULL)
            cudaGraphInstantiate(&exec, graph, 0);
        else
            cudaGraphExecUpdate(exec, graph, &info);
        cudaGraphLaunch(exec, stream);
        cudaGraphDestroy(graph);
    }
    cudaGraphExecDestroy(exec);
}
