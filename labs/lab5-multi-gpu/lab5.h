// What the grader calls in lab5.cu. README.md says what each function must do.
#pragma once

#include <cuda_runtime_api.h>
#include <pthread.h>

#ifdef __CUDACC__
#include "slabs.cuh"
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { UNANSWERED, ORDERED, UNORDERED } Answer;

enum { SNIPPETS = 5, MOST_DEVICES = 4, MOST_SLABS = 4 };

// Some rows of a grid, on one device. Rows 1 to `rows` are its own. Rows 0 and `rows + 1` are its halos.
typedef struct {
    int device;
    int rows;            // at least 1
    float *d_grid[2];    // each holds rows + 2 rows
    cudaStream_t stream; // the caller's: non-blocking, and on `device`
} Slab;

Answer predict(int snippet);

void split(const float *h_in, float *h_out, int n, int devices, float *d_share[]);

void sum_parts(float *d_part[], float *d_inbox, float *d_sum, int n, int devices, cudaStream_t streams[]);

void spread_heat(const Slab slabs[], int count, int width, int steps);

void split_with_threads(const float *in, float *out, int n, int devices);

#ifdef __cplusplus
}
#endif
