// "Single-precision a times x plus y", one thread for each element. saxpy_reference.h has it in plain C.
//
//     saxpy<<<blocks_for(n), THREADS, 0, stream>>>(d_x, d_y, n, 2.0f);
#pragma once

#include "arrays.cuh"

// y[i] = a * x[i] + y[i]
__global__ void saxpy(const float *x, float *y, int n, float a)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = a * x[i] + y[i];
}
