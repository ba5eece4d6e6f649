// The kernels of small_jobs.cuh in plain C. Those with an `out` return it.
#pragma once

#include <math.h>
#include <stddef.h>

static inline float *slow_step_reference(const float *in, float *out, size_t n)
{
    for (size_t i = 0; i < n; i++)
        out[i] = in[i] / 2 + 1;
    return out;
}

// All of sum_squares' partial sums, added up.
static inline float sum_squares_reference(const float *in, size_t n)
{
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += (double)in[i] * in[i];
    return (float)sum;
}

static inline float add_up_reference(const float *in, size_t n)
{
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += in[i];
    return (float)sum;
}

static inline float *spread_reference(const float *in, float *out, size_t n)
{
    enum { WINDOW = 112 };
    for (size_t i = 0; i < n; i++) {
        double sum = 0, distance = 0;
        for (size_t k = i; k < i + WINDOW; k++)
            sum += in[k < n ? k : n - 1];
        for (size_t k = i; k < i + WINDOW; k++)
            distance += fabs(in[k < n ? k : n - 1] - sum / WINDOW);
        out[i] = (float)(distance / WINDOW);
    }
    return out;
}
