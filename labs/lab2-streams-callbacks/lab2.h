// What the grader calls in lab2.cu. README.md says what each function must do.
#pragma once

#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>

#ifdef __CUDACC__
#include "recode.cuh"
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { UNANSWERED, ORDERED, UNORDERED } Answer;

enum { SNIPPETS = 5 };

// What exercises 3 to 5 are to work on. It stays valid until all your work is done.
typedef struct {
    int n;                       // elements in the array
    int chunk;                   // elements in each chunk; the last may have fewer
    const int *d_table;          // for `recode`
    int wanted;                  // for `count_matches`
    const cudaStream_t *streams; // idle, and non-blocking
    int stream_count;            // at least 2
} Job;

Answer predict(int snippet);

void round_trip(const int *in, int *out, int *d_data, int n, const int *d_table, cudaStream_t stream);

void report_counts(const Job *job, const int *d_data, int *d_counts, int *h_counts);

int pipeline(const Job *job, const int *h_in, int *h_out, int *d_data, int *d_counts, int *h_counts);

void staged_pipeline(const Job *job, const int *in, int *out, int *const h_stage[], int *const d_stage[]);

// The grader supplies these two: a little of the host's own work for exercise 2, and the receiver of
// exercise 3's reports.
void do_host_work(void);
void chunk_done(int index, int count);

#ifdef __cplusplus
}
#endif
