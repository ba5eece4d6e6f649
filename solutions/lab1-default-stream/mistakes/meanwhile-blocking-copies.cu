// The launch returns at once, but cudaMemcpy does not.
// exercise: 3
// score: 11
// expect: cudaMemcpy at line
// expect: makes the host wait, so do_host_work() runs only after the copy
#include "lab1.h"

void work_meanwhile(const float *h_x, float *h_y, float *d_x, float *d_y, int n, float a)
{
    size_t bytes = n * sizeof(float);
    cudaMemcpy(d_x, h_x, bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(d_y, h_y, bytes, cudaMemcpyHostToDevice);
    saxpy<<<blocks_for(n), THREADS>>>(d_x, d_y, n, a);
    do_host_work();
    cudaMemcpy(h_y, d_y, bytes, cudaMemcpyDeviceToHost);
}
