// The kernel of saxpy.cuh in plain C. It returns `y`.
#pragma once

#include <stddef.h>

static inline float *saxpy_reference(const float *x, float *y, size_t n, float a)
{
    for (size_t i = 0; i < n; i++)
        y[i] = a * x[i] + y[i];
    return y;
}
