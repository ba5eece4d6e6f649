// Lab 4: concurrent kernels. The handout is README.md, in this folder.
// Grade your work with `make lab4 grade`.
#include "lab4.h"

// Exercise 1. In each snippet of the handout, after how many ms does the kernel launched last finish?
int predict(int snippet)
{
    // TODO: Replace each UNANSWERED with a whole number.
    switch (snippet) {
    case 1: return UNANSWERED;
    case 2: return UNANSWERED;
    case 3: return UNANSWERED;
    case 4: return UNANSWERED;
    case 5: return UNANSWERED;
    default: return UNANSWERED;
    }
}

// Exercise 2. How many of the kernel's blocks can one SM hold at once? lab4.h has the two structs.
int blocks_that_fit(Gpu gpu, Kernel kernel)
{
    // TODO: Take the tightest of the four limits. The answer may be 0.
    return 0;
}

// How many launches of the kernel can have all their blocks on the GPU at once?
int kernels_that_fit(Gpu gpu, Kernel kernel)
{
    // TODO: Count them, each launch in a stream of its own.
    return 0;
}

// Exercise 3. The caller has queued the upload of d_in in `stream`. After the return it queues the download
// of d_out there.
void launch_spread(const float *d_in, float *d_out, int n, cudaStream_t stream)
{
    // TODO: This launch fails, and says nothing. Repair it, with blocks as large as the kernel allows.
    // How many registers the kernel needs depends on the compiler and the card.
    spread<<<(n + 1023) / 1024, 1024, 0, stream>>>(d_in, d_out, n);
}

// Exercise 4. Chain c has the n floats from d_data + c * n. The caller has queued their upload in streams[c].
// After the return it queues their download there.
void run_chains(float *d_data, int n, int chains, int steps, const cudaStream_t *streams)
{
    // TODO: This is right, and slow once there are many chains. Make all the chains together take as long
    // as one. The host must not wait.
    for (int c = 0; c < chains; c++)
        for (int step = 0; step < steps; step++)
            slow_step<<<blocks_for(n), THREADS, 0, streams[c]>>>(d_data + c * n, n);
}

// Exercise 5. A bulk job fills the GPU. The caller has queued the upload of d_request in `origin`. After the
// return it queues the download there.
void answer_request(float *d_request, int n, cudaStream_t origin)
{
    // TODO: This kernel waits for all of the bulk job's waves. Make it wait for one at most.
    // The host must not wait.
    slow_step<<<blocks_for(n), THREADS, 0, origin>>>(d_request, n);
}

// Exercise 6. `jobs` is a host array. d_scratch holds count * MAX_JOB_BLOCKS floats. The caller has queued
// the upload of d_in in `origin`. After the return it queues the downloads of d_sums and d_total there.
void sum_jobs(const float *d_in, const Job *jobs, int count, float *d_scratch, float *d_sums, float *d_total,
              cudaStream_t origin)
{
    // TODO: Make d_sums[j] the sum of the squares of job j's elements, and *d_total the sum of those sums.
    // All the jobs must run at once. The host must not wait.
}
