// The two memory calls are swapped for the new ones, and the host waits as before.
// exercise: 6
// score: 5
// expect: makes the host wait
#include "lab6.h"

void share_scratch(const float *d_in, float *d_left, float *d_right, int n, cudaStream_t left,
                   cudaStream_t right)
{
    float *d_scratch;
    cudaMallocAsync(&d_scratch, n * sizeof(float), left);
    scale<<<blocks_for(n), THREADS, 0, left>>>(d_in, d_scratch, n, 3.0f);
    cudaStreamSynchronize(left);

    smooth<<<blocks_for(n), THREADS, 0, left>>>(d_scratch, d_left, n);
    square<<<blocks_for(n), THREADS, 0, right>>>(d_scratch, d_right, n);
    cudaDeviceSynchronize();
    cudaFreeAsync(d_scratch, left);
}
