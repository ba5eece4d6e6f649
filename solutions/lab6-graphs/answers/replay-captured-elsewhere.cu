// The upload comes first, and the round is captured in another stream.
// exercise: 2
#include "lab6.h"

void diffuse(const float *h_in, float *h_out, float *d_data, float *d_spare, int n, int rounds,
             cudaStream_t stream)
{
    cudaMemcpyAsync(d_data, h_in, n * sizeof(float), cudaMemcpyHostToDevice, stream);

    cudaGraph_t graph;
    float *buffers[] = {d_data, d_spare};
    cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeThreadLocal);
    for (int i = 0; i < 2 * PAIRS_PER_ROUND; i++)
        smooth<<<blocks_for(n), THREADS, 0, cudaStreamPerThread>>>(buffers[i % 2], buffers[1 - i % 2], n);
    cudaStreamEndCapture(cudaStreamPerThread, &graph);

    cudaGraphExec_t exec;
    cudaGraphInstantiateWithFlags(&exec, graph, 0);
    cudaGraphDestroy(graph);
    while (rounds-- > 0)
        cudaGraphLaunch(exec, stream);
    cudaGraphExecDestroy(exec);
    cudaMemcpyAsync(h_out, d_data, n * sizeof(float), cudaMemcpyDeviceToHost, stream);
}
