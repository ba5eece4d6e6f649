// One thread makes the blocking calls for every device.
// exercise: 5
// score: 8
// expect: one thread launches the kernels of both device 0 and device 1
#include "lab5.h"

static int share_start(int n, int devices, int d)
{
    return (long long)n * d / devices;
}

static void square_on_current_device(const float *in, float *out, int n)
{
    float *d_data;
    cudaMalloc(&d_data, n * sizeof(float));
    cudaMemcpy(d_data, in, n * sizeof(float), cudaMemcpyHostToDevice);
    square<<<blocks_for(n), THREADS>>>(d_data, d_data, n);
    cudaMemcpy(out, d_data, n * sizeof(float), cudaMemcpyDeviceToHost);
    cudaFree(d_data);
}

void split_with_threads(const float *in, float *out, int n, int devices)
{
    for (int d = 0; d < devices; d++) {
        int first = share_start(n, devices, d), count = share_start(n, devices, d + 1) - first;
        cudaSetDevice(d);
        if (count > 0)
            square_on_current_device(in + first, out + first, count);
    }
}
