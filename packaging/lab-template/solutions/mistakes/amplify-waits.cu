// The host waits, although the caller will.
// exercise: 1
// score: 28
// expect: makes the host wait
#include "lab0.h"

void amplify(const float *h_in, float *h_out, float *d_data, int n, cudaStream_t stream)
{
    cudaMemcpyAsync(d_data, h_in, n * sizeof *h_in, cudaMemcpyHostToDevice, stream);
    scale<<<blocks_for(n), THREADS, 0, stream>>>(d_data, d_data, n, GAIN);
    cudaMemcpyAsync(h_out, d_data, n * sizeof *h_out, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);
}
