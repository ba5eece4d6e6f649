// No update at all: the factor is read from device memory, and a copy moves each row to its place.
// exercise: 4
#include "lab6.h"

__global__ void scale_by(const float *in, float *out, int n, const float *factor)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = *factor * in[i];
}

void sweep(const float *d_in, float *d_a, float *d_b, float *d_c, float *d_out, int n, const float *factors,
           int rows, cudaStream_t stream)
{
    float *d_factor;
    cudaMallocAsync(&d_factor, sizeof(float), stream);

    cudaGraph_t graph;
    cudaGraphExec_t exec;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    scale_by<<<blocks_for(n), THREADS, 0, stream>>>(d_in, d_a, n, d_factor);
    square<<<blocks_for(n), THREADS, 0, stream>>>(d_in, d_b, n);
    smooth<<<blocks_for(n), THREADS, 0, stream>>>(d_in, d_c, n);
    add3<<<blocks_for(n), THREADS, 0, stream>>>(d_a, d_b, d_c, d_a, n);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&exec, graph, 0);

    for (int r = 0; r < rows; r++) {
        cudaMemcpyAsync(d_factor, &factors[r], sizeof(float), cudaMemcpyHostToDevice, stream);
        cudaGraphLaunch(exec, stream);
        cudaMemcpyAsync(d_out + r * n, d_a, n * sizeof(float), cudaMemcpyDeviceToDevice, stream);
    }
    cudaFreeAsync(d_factor, stream);
    cudaGraphExecDestroy(exec);
    cudaGraphDestroy(graph);
}
