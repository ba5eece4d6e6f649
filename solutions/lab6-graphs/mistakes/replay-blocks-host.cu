// The wait is moved out of the capture, and still stops the host.
// exercise: 2
// score: 13
// expect: makes the host wait
#include "lab6.h"

void diffuse(const float *h_in, float *h_out, float *d_data, float *d_spare, int n, int rounds,
             cudaStream_t stream)
{
    size_t bytes = n * sizeof(float);
    cudaGraph_t graph = NULL;
    cudaGraphExec_t exec = NULL;

    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    for (int pair = 0; pair < PAIRS_PER_ROUND; pair++) {
        smooth<<<blocks_for(n), THREADS, 0, stream>>>(d_data, d_spare, n);
        smooth<<<blocks_for(n), THREADS, 0, stream>>>(d_spare, d_data, n);
    }
    if (cudaStreamEndCapture(stream, &graph) != cudaSuccess)
        return;
    cudaGraphInstantiate(&exec, graph, 0);

    cudaMemcpyAsync(d_data, h_in, bytes, cudaMemcpyHostToDevice, stream);
    for (int round = 0; round < rounds; round++)
        cudaGraphLaunch(exec, stream);
    cudaStreamSynchronize(stream);
    cudaMemcpyAsync(h_out, d_data, bytes, cudaMemcpyDeviceToHost, stream);

    cudaGraphExecDestroy(exec);
    cudaGraphDestroy(graph);
}
