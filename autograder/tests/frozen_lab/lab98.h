// A lab as release 0.2.0 had them written. It must go on building and grading with no change to these files.
#pragma once

#include <cuda_runtime_api.h>

#ifdef __CUDACC__
#include "arrays.cuh"
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { UNANSWERED, ORDERED, UNORDERED } Answer;

Answer predict(int snippet);
void square_all(const float *h_in, float *h_out, int n, cudaStream_t stream);

#ifdef __cplusplus
}
#endif
