// The four kernels are captured one after another, in the caller's own stream.
// exercise: 4
#include "lab6.h"

void sweep(const float *d_in, float *d_a, float *d_b, float *d_c, float *d_out, int n, const float *factors,
           int rows, cudaStream_t stream)
{
    cudaGraphExec_t exec = NULL;
    for (int r = 0; r < rows; r++) {
        cudaGraph_t graph;
        cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
        scale<<<blocks_for(n), THREADS, 0, stream>>>(d_in, d_a, n, factors[r]);
        square<<<blocks_for(n), THREADS, 0, stream>>>(d_in, d_b, n);
        smooth<<<blocks_for(n), THREADS, 0, stream>>>(d_in, d_c, n);
        add3<<<blocks_for(n), THREADS, 0, stream>>>(d_a, d_b, d_c, d_out + r * n, n);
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
