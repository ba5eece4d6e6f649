// The kernels of arrays.cuh in plain C. Each returns `out`.
#pragma once

#include <stddef.h>

static inline float *scale_reference(const float *in, float *out, size_t n, float factor)
{
    for (size_t i = 0; i < n; i++)
        out[i] = factor * in[i];
    return out;
}

static inline float *square_reference(const float *in, float *out, size_t n)
{
    for (size_t i = 0; i < n; i++)
        out[i] = in[i] * in[i];
    return out;
}

static inline float *smooth_reference(const float *in, float *out, size_t n)
{
    for (size_t i = 0; i < n; i++)
        out[i] = (in[i > 0 ? i - 1 : i] + in[i] + in[i < n - 1 ? i + 1 : i]) / 3;
    return out;
}

static inline float *add3_reference(const float *a, const float *b, const float *c, float *out, size_t n)
{
    for (size_t i = 0; i < n; i++)
        out[i] = a[i] + b[i] + c[i];
    return out;
}
