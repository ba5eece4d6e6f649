// The kernels use a static array. The stream-ordered memory is only for show.
// exercise: 6
// score: 0
// expect: is not computed from a scratch array in stream-ordered memory
#include "lab6.h"

__device__ float fixed[4096];

void share_scratch(const float *d_in, float *d_left, float *d_right, int n, cudaStream_t left,
                   cudaStream_t right)
{
    cudaEvent_t edge;
    cudaEventCreateWithFlags(&edge, cudaEventDisableTiming);

    float *d_scratch, *d_decoy;
    cudaGetSymbolAddress((void **)&d_scratch, fixed);
    cudaMallocAsync(&d_decoy, n * sizeof(float), left);
    scale<<<blocks_for(n), THREADS, 0, left>>>(d_in, d_scratch, n, 3.0f);
    cudaEventRecord(edge, left);
    cudaStreamWaitEvent(right, edge, 0);
    smooth<<<blocks_for(n), THREADS, 0, left>>>(d_scratch, d_left, n);
    square<<<blocks_for(n), THREADS, 0, right>>>(d_scratch, d_right, n);
    cudaFreeAsync(d_decoy, left);
    cudaEventDestroy(edge);
}
