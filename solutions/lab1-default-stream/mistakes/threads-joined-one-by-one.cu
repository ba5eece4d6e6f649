// Each worker is joined before the next one starts.
// exercise: 6
// score: 16
// expect: the threads take turns
#include "lab1.h"

#include <pthread.h>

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

static void *run_worker(void *slice)
{
    saxpy_slice(*(Slice *)slice);
    return NULL;
}

void saxpy_in_threads(const float *h_x, float *h_y, float *d_x, float *d_y, int n, float a)
{
    pthread_t workers[WORKERS];
    Slice slices[WORKERS];
    for (int w = 0; w < WORKERS; w++) {
        int first = (long)n * w / WORKERS, end = (long)n * (w + 1) / WORKERS;
        slices[w] = Slice{h_x + first, h_y + first, d_x + first, d_y + first, end - first, a};
        pthread_create(&workers[w], NULL, run_worker, &slices[w]);
        pthread_join(workers[w], NULL);
    }
}
