// Lab 1: the default stream. The reference solution; README.md says why it is right.
#include "lab1.h"

#include <pthread.h>

Answer predict(int snippet)
{
    switch (snippet) {
    case 1: return ORDERED;
    case 2: return UNORDERED;
    case 3: return UNORDERED;
    case 4: return ORDERED;
    case 5: return UNORDERED;
    default: return UNANSWERED;
    }
}

void round_trip(const float *x, float *y, int n, float a)
{
    size_t bytes = n * sizeof(float);
    float *d_x, *d_y;
    cudaMalloc(&d_x, bytes);
    cudaMalloc(&d_y, bytes);

    cudaMemcpy(d_x, x, bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(d_y, y, bytes, cudaMemcpyHostToDevice);
    saxpy<<<blocks_for(n), THREADS>>>(d_x, d_y, n, a);
    cudaMemcpy(y, d_y, bytes, cudaMemcpyDeviceToHost); // follows the kernel, and holds the host

    cudaFree(d_x);
    cudaFree(d_y);
}

void work_meanwhile(const float *h_x, float *h_y, float *d_x, float *d_y, int n, float a)
{
    size_t bytes = n * sizeof(float);
    cudaMemcpyAsync(d_x, h_x, bytes, cudaMemcpyHostToDevice, 0);
    cudaMemcpyAsync(d_y, h_y, bytes, cudaMemcpyHostToDevice, 0);
    saxpy<<<blocks_for(n), THREADS>>>(d_x, d_y, n, a);
    cudaMemcpyAsync(h_y, d_y, bytes, cudaMemcpyDeviceToHost, 0);

    do_host_work(); // all four are queued, and the host has waited for none
    cudaStreamSynchronize(0);
}

// Queues h_y = 2 * h_x + 3 * h_x * h_x.
static void queue_job(Job job)
{
    size_t bytes = job.n * sizeof(float);
    int blocks = blocks_for(job.n);
    cudaMemcpyAsync(job.d_x, job.h_x, bytes, cudaMemcpyHostToDevice, job.stream);
    cudaMemsetAsync(job.d_y, 0, bytes, job.stream);
    saxpy<<<blocks, THREADS, 0, job.stream>>>(job.d_x, job.d_y, job.n, 2.0f);
    square<<<blocks, THREADS, 0, job.stream>>>(job.d_x, job.d_x, job.n);
    saxpy<<<blocks, THREADS, 0, job.stream>>>(job.d_x, job.d_y, job.n, 3.0f);
    cudaMemcpyAsync(job.h_y, job.d_y, bytes, cudaMemcpyDeviceToHost, job.stream);
}

void queue_two_jobs(Job left, Job right)
{
    queue_job(left);
    queue_job(right);
}

void smooth_beside_library(const float *x, float *y, float *d_x, float *d_y, int n)
{
    size_t bytes = n * sizeof(float);
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);

    cudaMemcpyAsync(d_x, x, bytes, cudaMemcpyHostToDevice, stream);
    smooth<<<blocks_for(n), THREADS, 0, stream>>>(d_x, d_y, n);
    cudaMemcpyAsync(y, d_y, bytes, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream); // a pageable download may hold the host, but need not

    cudaStreamDestroy(stream);
}

// One worker's part of the arrays. The pointers point at its first element.
typedef struct {
    const float *h_x;
    float *h_y;
    float *d_x;
    float *d_y;
    int n; // may be 0
    float a;
} Slice;

static void saxpy_slice(Slice slice)
{
    if (slice.n == 0) // a launch of no blocks is an error
        return;
    size_t bytes = slice.n * sizeof(float);
    cudaStream_t stream = cudaStreamPerThread;
    cudaMemcpyAsync(slice.d_x, slice.h_x, bytes, cudaMemcpyHostToDevice, stream);
    cudaMemcpyAsync(slice.d_y, slice.h_y, bytes, cudaMemcpyHostToDevice, stream);
    saxpy<<<blocks_for(slice.n), THREADS, 0, stream>>>(slice.d_x, slice.d_y, slice.n, slice.a);
    cudaMemcpyAsync(slice.h_y, slice.d_y, bytes, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream); // only this thread can name this stream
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
    }
    for (int w = 0; w < WORKERS; w++)
        pthread_join(workers[w], NULL);
}
