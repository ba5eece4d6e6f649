// What the grader calls in lab1.cu. README.md says what each function must do.
#pragma once

#include <cuda_runtime_api.h>

#ifdef __CUDACC__
#include "arrays.cuh"
#include "saxpy.cuh"
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { UNANSWERED, ORDERED, UNORDERED } Answer;

enum { SNIPPETS = 5, WORKERS = 4 };

// One job of exercise 4. Each array holds n floats.
typedef struct {
    const float *h_x;
    float *h_y;
    float *d_x;
    float *d_y;
    int n;
    cudaStream_t stream;
} Job;

Answer predict(int snippet);

void round_trip(const float *x, float *y, int n, float a);

void work_meanwhile(const float *h_x, float *h_y, float *d_x, float *d_y, int n, float a);

void queue_two_jobs(Job left, Job right);

void smooth_beside_library(const float *x, float *y, float *d_x, float *d_y, int n);

void saxpy_in_threads(const float *h_x, float *h_y, float *d_x, float *d_y, int n, float a);

// The grader supplies this one: the host's own work, for exercise 3. It touches none of your arrays.
void do_host_work(void);

#ifdef __cplusplus
}
#endif
