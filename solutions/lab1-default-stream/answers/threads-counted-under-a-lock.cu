// A lock guards a counter. It orders the threads by luck, which must not cost the overlap.
// exercise: 6
#include "lab1.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int busy_workers;

static void count_workers(int change)
{
    pthread_mutex_lock(&lock);
    busy_workers += change;
    pthread_mutex_unlock(&lock);
}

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
    count_workers(1);
    saxpy_slice(*(Slice *)slice);
    count_workers(-1);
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
    }
    for (int w = 0; w < WORKERS; w++)
        pthread_join(workers[w], NULL);
}
