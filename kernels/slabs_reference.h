// The kernels of slabs.cuh in plain C.
#pragma once

#include <stddef.h>

static inline void add_part_reference(const float *part, float *sum, size_t n)
{
    for (size_t i = 0; i < n; i++)
        sum[i] += part[i];
}

static inline void relax_rows_reference(const float *in, float *out, size_t width, size_t first, size_t rows)
{
    for (size_t i = first * width; i < (first + rows) * width; i++) {
        size_t column = i % width;
        float left = in[column > 0 ? i - 1 : i], right = in[column < width - 1 ? i + 1 : i];
        out[i] = 0.2F * (in[i - width] + left + in[i] + right + in[i + width]);
    }
}
