// Each row gets an executable graph of its own.
// exercise: 4
// score: 1
// expect: a graph is instantiated 3 times
#include "lab6.h"

void sweep(const float *d_in, float *d_a, float *d_b, float *d_c, float *d_out, int n, const float *factors,
           int rows, cudaStream_t stream)
{
    for (int r = 0; r < rows; r++) {
        cudaGraph_t graph;
        cudaGraphExec_t exec;
        cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
        scale<<<blocks_for(n), THREADS, 0, stream>>>(d_in, d_a, n, factors[r]);
        square<<<blocks_for(n), THREADS, 0, stream>>>(d_in, d_b, n);
        smooth<<<blocks_for(n), THREADS, 0, stream>>>(d_in, d_c, n);
        add3<<<blocks_for(n), THREADS, 0, stream>>>(d_a, d_b, d_c, d_out + r * n, n);
        cudaStreamEndCapture(stream, &graph);
        cudaGraphInstantiate(&exec, graph, 0);
        cudaGraphLaunch(exec, stream);
        cudaGraphExecDestroy(exec);
        cudaGraphDestroy(graph);
    }
}
