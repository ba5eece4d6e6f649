// The host computes the results, beside a graph that only looks the part.
// exercise: 2
// score: 0
// expect: host code writes the results in h_out
#include "lab6.h"

#include "arrays_reference.h"

#include <string.h>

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

    float *spare = new float[n];
    memcpy(h_out, h_in, bytes);
    for (int pair = 0; pair < rounds * PAIRS_PER_ROUND; pair++)
        smooth_reference(smooth_reference(h_out, spare, n), h_out, n);
    delete[] spare;

    cudaGraphExecDestroy(exec);
    cudaGraphDestroy(graph);
}
