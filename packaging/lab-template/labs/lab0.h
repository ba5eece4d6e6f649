// What the grader calls in lab0.cu. README.md says what each function must do.
#pragma once

#include <cuda_runtime_api.h>

#ifdef __CUDACC__
#include "arrays.cuh"
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define GAIN 1.5f

void amplify(const float *h_in, float *h_out, float *d_data, int n, cudaStream_t stream);

void filter_twice(const float *d_in, float *d_loud, float *d_soft, int n, cudaStream_t left,
                  cudaStream_t right);

#ifdef __cplusplus
}
#endif
