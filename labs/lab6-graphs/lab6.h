// What the grader calls in lab6.cu. README.md says what each function must do.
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

// A round of exercise 2 smooths from d_data to d_spare and back this many times.
enum { PAIRS_PER_ROUND = 5 };

Answer predict(int snippet);

void diffuse(const float *h_in, float *h_out, float *d_data, float *d_spare, int n, int rounds,
             cudaStream_t stream);

cudaGraphExec_t capture_fork_and_join(const float *d_in, float *d_a, float *d_b, float *d_c, float *d_out,
                                      int n);

void sweep(const float *d_in, float *d_a, float *d_b, float *d_c, float *d_out, int n, const float *factors,
           int rows, cudaStream_t stream);

cudaGraphExec_t build_by_hand(const float *h_in, float *h_out, float *h_side, float *d_x, float *d_y,
                              float *d_z, int n);

void share_scratch(const float *d_in, float *d_left, float *d_right, int n, cudaStream_t left,
                   cudaStream_t right);

#ifdef __cplusplus
}
#endif
