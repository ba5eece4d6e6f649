// Three side streams, and one event that is recorded again for each edge.
// exercise: 4
#include "lab3.h"

void fork_and_join(const float *d_in, float *d_a, float *d_b, float *d_c, float *d_out, int n,
                   cudaStream_t origin)
{
    cudaStream_t side[3];
    cudaEvent_t edge;
    cudaEventCreate(&edge);
    cudaEventRecord(edge, origin);
    for (int i = 0; i < 3; i++) {
        cudaStreamCreate(&side[i]);
        cudaStreamWaitEvent(side[i], edge, 0);
    }
    smooth<<<blocks_for(n), THREADS, 0, side[2]>>>(d_in, d_c, n);
    square<<<blocks_for(n), THREADS, 0, side[1]>>>(d_in, d_b, n);
    scale<<<blocks_for(n), THREADS, 0, side[0]>>>(d_in, d_a, n, 0.5f);
    for (int i = 0; i < 3; i++) {
        cudaEventRecord(edge, side[i]);
        cudaStreamWaitEvent(origin, edge, 0);
        cudaStreamDestroy(side[i]);
    }
    add3<<<blocks_for(n), THREADS, 0, origin>>>(d_a, d_b, d_c, d_out, n);
    cudaEventDestroy(edge);
}
