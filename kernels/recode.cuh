// A transform and a reduction on arrays of n ints, one thread for each element. recode_reference.h has both
// in plain C.
//
//     recode<<<blocks_for(n), THREADS, 0, stream>>>(d_data, n, d_table);
//     count_matches<<<blocks_for(n), THREADS, 0, stream>>>(d_data, n, wanted, d_count);
#pragma once

#include "arrays.cuh"
#include "recode_reference.h"

// Replaces each element by its entry in a table of RECODE_ENTRIES ints.
__global__ void recode(int *data, int n, const int *table)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        data[i] = table[(unsigned)data[i] % RECODE_ENTRIES];
}

// Adds to *count the number of elements that equal `wanted`. Each block counts its own, then adds once.
__global__ void count_matches(const int *data, int n, int wanted, int *count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int in_block = __syncthreads_count(i < n && data[i] == wanted);
    if (threadIdx.x == 0)
        atomicAdd(count, in_block);
}
