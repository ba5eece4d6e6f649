// std::thread, with the calling thread serving device 0, and a stream for each device.
// exercise: 5
#include "lab5.h"

#include <thread>

static void square_share(const float *in, float *out, int n, int devices, int d)
{
    int share = (n + devices - 1) / devices, first = d * share, count = n - first < share ? n - first : share;
    if (count <= 0)
        return;
    float *d_data;
    cudaStream_t stream;
    cudaSetDevice(d);
    cudaStreamCreate(&stream);
    cudaMalloc(&d_data, count * sizeof(float));
    cudaMemcpyAsync(d_data, in + first, count * sizeof(float), cudaMemcpyHostToDevice, stream);
    square<<<blocks_for(count), THREADS, 0, stream>>>(d_data, d_data, count);
    cudaMemcpyAsync(out + first, d_data, count * sizeof(float), cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);
    cudaStreamDestroy(stream);
    cudaFree(d_data);
}

void split_with_threads(const float *in, float *out, int n, int devices)
{
    std::thread threads[MOST_DEVICES];
    for (int d = 1; d < devices; d++)
        threads[d] = std::thread(square_share, in, out, n, devices, d);
    square_share(in, out, n, devices, 0);
    for (int d = 1; d < devices; d++)
        threads[d].join();
}
