// The kernels of recode.cuh in plain C.
#pragma once

#include <stddef.h>

enum { RECODE_ENTRIES = 256 };

// Returns `out`.
static inline int *recode_reference(const int *in, int *out, size_t n, const int *table)
{
    for (size_t i = 0; i < n; i++)
        out[i] = table[(unsigned)in[i] % RECODE_ENTRIES];
    return out;
}

static inline int count_matches_reference(const int *data, size_t n, int wanted)
{
    int count = 0;
    for (size_t i = 0; i < n; i++)
        count += data[i] == wanted;
    return count;
}
