// Each device's own default stream, shares rounded up, and a wait for each device.
// exercise: 2
#include "lab5.h"

void split(const float *h_in, float *h_out, int n, int devices, float *d_share[])
{
    int share = (n + devices - 1) / devices;
    for (int d = 0; d * share < n; d++) {
        int first = d * share, count = n - first < share ? n - first : share;
        cudaSetDevice(d);
        cudaMemcpyAsync(d_share[d], h_in + first, count * sizeof(float), cudaMemcpyHostToDevice);
        square<<<blocks_for(count), THREADS>>>(d_share[d], d_share[d], count);
        cudaMemcpyAsync(h_out + first, d_share[d], count * sizeof(float), cudaMemcpyDeviceToHost);
    }
    for (int d = 0; d < devices; d++) {
        cudaSetDevice(d);
        cudaDeviceSynchronize();
    }
}
