// What the grader calls in lab3.cu. README.md says what each function must do.
#pragma once

#include <cuda_runtime_api.h>

#ifdef __CUDACC__
#include "arrays.cuh"
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { UNANSWERED, ORDERED, UNORDERED } Answer;

enum { SNIPPETS = 5 };

Answer predict(int snippet);

float time_kernels(const float *h_in, float *h_out, float *d_data, int n, cudaStream_t stream);

void produce_and_consume(const float *d_in, float *d_mid, float *d_side, float *d_out, int n,
                         cudaStream_t producer, cudaStream_t consumer);

void fork_and_join(const float *d_in, float *d_a, float *d_b, float *d_c, float *d_out, int n,
                   cudaStream_t origin);

void pipeline(const float *h_in, float *h_out, int n, int chunk, float *d_in[2], float *d_out[2]);

// The grader supplies this one: a little of the host's own work, for exercise 5.
void do_host_work(void);

#ifdef __cplusplus
}
#endif
