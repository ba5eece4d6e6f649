// Kernels for work that is shared among devices. slabs_reference.h has each in plain C.
#pragma once

#include "arrays.cuh"

// sum[i] += part[i]
__global__ void add_part(const float *part, float *sum, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        sum[i] += part[i];
}

// One step of heat flow, for `rows` rows from row `first` on: a cell becomes the mean of itself and its four
// neighbours. It writes those rows of `out`. It reads those rows of `in`, the one above and the one below. At
// the left and right ends, a cell stands in for its missing neighbour.
//
//     relax_rows<<<blocks_for(rows * width), THREADS, 0, stream>>>(in, out, width, first, rows);
__global__ void relax_rows(const float *in, float *out, int width, int first, int rows)
{
    int cell = blockIdx.x * blockDim.x + threadIdx.x;
    if (cell < rows * width) {
        int i = first * width + cell, column = cell % width;
        float left = in[column > 0 ? i - 1 : i], right = in[column < width - 1 ? i + 1 : i];
        out[i] = 0.2f * (in[i - width] + left + in[i] + right + in[i + width]);
    }
}
