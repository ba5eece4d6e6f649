// The host's work takes long enough, the student hopes.
// exercise: 3
// score: 9
// expect: error[race]
// expect: the host does not wait for the copy
#include "lab1.h"

void work_meanwhile(const float *h_x, float *h_y, float *d_x, float *d_y, int n, float a)
{
    size_t bytes = n * sizeof(float);
    cudaMemcpyAsync(d_x, h_x, bytes, cudaMemcpyHostToDevice, 0);
    cudaMemcpyAsync(d_y, h_y, bytes, cudaMemcpyHostToDevice, 0);
    saxpy<<<blocks_for(n), THREADS>>>(d_x, d_y, n, a);
    cudaMemcpyAsync(h_y, d_y, bytes, cudaMemcpyDeviceToHost, 0);

    do_host_work();
}
