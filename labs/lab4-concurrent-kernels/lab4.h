// What the grader calls in lab4.cu. README.md says what each function must do.
#pragma once

#include <cuda_runtime_api.h>

#ifdef __CUDACC__
#include "small_jobs.cuh"
#endif

#ifdef __cplusplus
extern "C" {
#endif

enum { UNANSWERED = 0, SNIPPETS = 5 };

int predict(int snippet);

enum {
    WARP = 32,             // threads
    SM_REGISTERS = 65536,  // on every GPU of exercise 2
    REGISTER_QUARTERS = 4, // a warp's registers all lie in one
    REGISTER_UNIT = 256,   // a warp gets a multiple of this
};

typedef struct {
    int sms;
    int threads_per_sm;
    int blocks_per_sm;
    int shared_per_sm;   // bytes, as are the next two
    int shared_reserved; // what the driver adds to each block's
    int shared_unit;     // a block gets a multiple of this
    int resident_grids;  // for the whole GPU
} Gpu;

typedef struct {
    int blocks;
    int threads;   // in a block
    int registers; // of a thread
    int shared;    // bytes for a block
} Kernel;

int blocks_that_fit(Gpu gpu, Kernel kernel);
int kernels_that_fit(Gpu gpu, Kernel kernel);

void launch_spread(const float *d_in, float *d_out, int n, cudaStream_t stream);

void run_chains(float *d_data, int n, int chains, int steps, const cudaStream_t *streams);

void answer_request(float *d_request, int n, cudaStream_t origin);

enum { MAX_JOBS = 32, MAX_JOB_BLOCKS = 4 };

typedef struct {
    int first; // an index into d_in
    int n;     // from 1 to MAX_JOB_BLOCKS * THREADS
} Job;

void sum_jobs(const float *d_in, const Job *jobs, int count, float *d_scratch, float *d_sums, float *d_total,
              cudaStream_t origin);

#ifdef __cplusplus
}
#endif
