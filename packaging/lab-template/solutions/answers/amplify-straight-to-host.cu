// The kernel writes pinned memory, so there is no download.
// exercise: 1
#include "lab0.h"

void amplify(const float *h_in, float *h_out, float *d_data, int n, cudaStream_t stream)
{
    cudaMemcpyAsync(d_data, h_in, n * sizeof *h_in, cudaMemcpyHostToDevice, stream);
    scale<<<blocks_for(n), THREADS, 0, stream>>>(d_data, h_out, n, GAIN);
}
