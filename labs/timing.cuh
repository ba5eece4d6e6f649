// For a lab's timing.cu, which `make labN run` builds together with the student's file.
#pragma once

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { TIMING_WRONG = 1, TIMING_NO_GPU = 2, TIMING_RUNS = 9 };

static inline void timing_begin(const char *what)
{
    cudaDeviceProp card;
    cudaError_t error = cudaGetDeviceProperties(&card, 0);
    if (error != cudaSuccess) {
        fprintf(stderr, "Timing needs a GPU, and there is no usable one (%s). Grading needs none.\n",
                cudaGetErrorString(error));
        exit(TIMING_NO_GPU);
    }
    printf("%s\nMeasured on the %s; the median of %d runs.\n\n", what, card.name, TIMING_RUNS);
}

// A time means nothing unless the work was done.
static inline void timing_require(bool right, const char *what)
{
    cudaError_t error = cudaGetLastError();
    if (!right || error != cudaSuccess) {
        printf("%s: %s. Grade it first.\n", what,
               error != cudaSuccess ? cudaGetErrorString(error) : "the result is wrong");
        exit(TIMING_WRONG);
    }
}

static inline double timing_now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static inline int timing_compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Times `run` until the current device is idle, after one run to warm up, and prints a row.
static inline double timing_row(const char *label, void (*run)(void))
{
    double times[1 + TIMING_RUNS];
    for (int i = 0; i <= TIMING_RUNS; i++) {
        double start = timing_now_ms();
        run();
        cudaDeviceSynchronize();
        times[i] = timing_now_ms() - start;
    }
    qsort(times + 1, TIMING_RUNS, sizeof *times, timing_compare);
    printf("  %-44s %8.2f ms\n", label, times[1 + TIMING_RUNS / 2]);
    return times[1 + TIMING_RUNS / 2];
}
