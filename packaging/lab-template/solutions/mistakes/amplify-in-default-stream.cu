// The launch names no stream.
// exercise: 1
// score: 16
// expect: error[race]
#include "lab0.h"

void amplify(const float *h_in, float *h_out, float *d_data, int n, cudaStream_t stream)
{
    cudaMemcpyAsync(d_data, h_in, n * sizeof *h_in, cudaMemcpyHostToDevice, stream);
    scale<<<blocks_for(n), THREADS>>>(d_data, d_data, n, GAIN);
    cudaMemcpyAsync(h_out, d_data, n * sizeof *h_out, cudaMemcpyDeviceToHost, stream);
}
