// std::thread, slices of another size, and the calling thread as the last worker.
// exercise: 6
#include "lab1.h"

#include <algorithm>
#include <thread>
#include <vector>

typedef struct {
    const float *h_x;
    float *h_y;
    float *d_x;
    float *d_y;
    int n;
    float a;
} Slice;

static void saxpy_slice(Slice slice)
{
    if (slice.n == 0)
        return;
    size_t bytes = slice.n * sizeof(float);
    cudaStream_t stream = cudaStreamPerThread;
    cudaMemcpyAsync(slice.d_x, slice.h_x, bytes, cudaMemcpyHostToDevice, stream);
    cudaMemcpyAsync(slice.d_y, slice.h_y, bytes, cudaMemcpyHostToDevice, stream);
    saxpy<<<blocks_for(slice.n), THREADS, 0, stream>>>(slice.d_x, slice.d_y, slice.n, slice.a);
    cudaMemcpyAsync(slice.h_y, slice.d_y, bytes, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);
}

void saxpy_in_threads(const float *h_x, float *h_y, float *d_x, float *d_y, int n, float a)
{
    std::vector<std::thread> workers;
    int most = (n + WORKERS - 1) / WORKERS;
    for (int w = 0; w < WORKERS; w++) {
        int first = std::min(w * most, n);
        Slice slice = {h_x + first, h_y + first, d_x + first, d_y + first, std::min(most, n - first), a};
        if (w + 1 < WORKERS)
            workers.emplace_back(saxpy_slice, slice);
        else
            saxpy_slice(slice);
    }
    for (std::thread &worker : workers)
        worker.join();
}
