// Lab 1: the default stream. The handout is README.md, in this folder. Grade with `make lab1 grade`.
#include "lab1.h"

#include <pthread.h>

// Exercise 1. In each snippet of the handout, does CUDA promise that kernel A finishes before B starts?
Answer predict(int snippet)
{
    // TODO: Replace each UNANSWERED with ORDERED or UNORDERED.
    switch (snippet) {
    case 1: return UNANSWERED;
    case 2: return UNANSWERED;
    case 3: return UNANSWERED;
    case 4: return UNANSWERED;
    case 5: return UNANSWERED;
    default: return UNANSWERED;
    }
}

// Exercise 2. x and y are pageable host arrays of n floats.
void round_trip(const float *x, float *y, int n, float a)
{
    // TODO: Compute y = a * x + y on the device, with the kernel `saxpy`. Return with y complete,
    // and with all the memory that you allocated freed.
}

// Exercise 3. h_x and h_y are pinned. d_x and d_y have room for n floats each, and hold nothing yet.
void work_meanwhile(const float *h_x, float *h_y, float *d_x, float *d_y, int n, float a)
{
    // TODO: Compute h_y = a * h_x + h_y on the device, and call do_host_work() while the kernel and all
    // the copies may still be running. Return with h_y complete.
}

// Queues h_y = 2 * h_x + 3 * h_x * h_x.
static void queue_job(Job job)
{
    // TODO: Three calls keep the two jobs from overlapping. Find them and repair them.
    // The host must not wait.
    size_t bytes = job.n * sizeof(float);
    int blocks = blocks_for(job.n);
    cudaMemcpyAsync(job.d_x, job.h_x, bytes, cudaMemcpyHostToDevice);
    cudaMemset(job.d_y, 0, bytes);
    saxpy<<<blocks, THREADS, 0, job.stream>>>(job.d_x, job.d_y, job.n, 2.0f);
    square<<<blocks, THREADS, 0>>>(job.d_x, job.d_x, job.n);
    saxpy<<<blocks, THREADS, 0, job.stream>>>(job.d_x, job.d_y, job.n, 3.0f);
    cudaMemcpyAsync(job.h_y, job.d_y, bytes, cudaMemcpyDeviceToHost, job.stream);
}

// Exercise 4. After the return, the caller waits for each job's stream and reads its h_y.
void queue_two_jobs(Job left, Job right)
{
    queue_job(left);
    queue_job(right);
}

// Exercise 5. Computes y = smooth(x). x and y are pageable. A library has work in the default stream.
void smooth_beside_library(const float *x, float *y, float *d_x, float *d_y, int n)
{
    // TODO: There are two races here. Repair both, and return with y complete.
    // Neither your work nor the host may wait for the library.
    size_t bytes = n * sizeof(float);
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);

    cudaMemcpy(d_x, x, bytes, cudaMemcpyHostToDevice);
    smooth<<<blocks_for(n), THREADS, 0, stream>>>(d_x, d_y, n);
    cudaMemcpy(y, d_y, bytes, cudaMemcpyDeviceToHost);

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
    // TODO: Compute h_y = a * h_x + h_y for this slice, without creating a stream. It must be free to
    // overlap the other workers' slices and the caller's work, and must wait for neither.
}

static void *run_worker(void *slice)
{
    saxpy_slice(*(Slice *)slice);
    return NULL;
}

// Exercise 6. Gives each of WORKERS host threads a slice, and returns with h_y complete.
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
