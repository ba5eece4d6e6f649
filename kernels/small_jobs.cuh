// Kernels that leave most of a GPU idle. small_jobs_reference.h has each in plain C.
#pragma once

#include "arrays.cuh"
#include "stay_busy.cuh"

// data[i] = data[i] / 2 + 1. It stands for a long computation: each block takes 1 ms.
//
//     slow_step<<<blocks_for(n), THREADS, 0, stream>>>(d_data, n);
__global__ void slow_step(float *data, int n)
{
    stay_busy();
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        data[i] = data[i] / 2 + 1;
}

// The sum of every thread's `value`, in a block of THREADS threads.
static __device__ inline float sum_over_block(float value)
{
    __shared__ float sums[THREADS];
    sums[threadIdx.x] = value;
    __syncthreads();
    for (int half = THREADS / 2; half > 0; half /= 2) {
        if (threadIdx.x < half)
            sums[threadIdx.x] += sums[threadIdx.x + half];
        __syncthreads(); // the last rounds, within one warp, need it too
    }
    return sums[0];
}

// partial[b] is the sum of the squares of block b's elements. Each block takes 1 ms.
//
//     sum_squares<<<blocks_for(n), THREADS, 0, stream>>>(d_in, d_partial, n);
__global__ void sum_squares(const float *in, float *partial, int n)
{
    stay_busy();
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = sum_over_block(i < n ? in[i] * in[i] : 0);
    if (threadIdx.x == 0)
        partial[blockIdx.x] = sum;
}

// *total = in[0] + ... + in[n - 1], in one block. It is quick.
//
//     add_up<<<1, THREADS, 0, stream>>>(d_in, d_total, n);
__global__ void add_up(const float *in, float *total, int n)
{
    float mine = 0;
    for (int i = threadIdx.x; i < n; i += THREADS)
        mine += in[i];
    float sum = sum_over_block(mine);
    if (threadIdx.x == 0)
        *total = sum;
}

// out[i] is the mean distance of the 112 elements from in[i] on from their own mean. Past the end, the last
// element stands in. One thread for each element, in blocks of any size. A thread keeps its whole window in
// registers.
__global__ void spread(const float *in, float *out, int n)
{
    enum { WINDOW = 112 };
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float window[WINDOW], sum = 0, distance = 0;
#pragma unroll
    for (int k = 0; k < WINDOW; k++) {
        window[k] = in[min(i + k, n - 1)];
        sum += window[k];
    }
#pragma unroll
    for (int k = 0; k < WINDOW; k++)
        distance += fabsf(window[k] - sum * (1.0f / WINDOW));
    out[i] = distance * (1.0f / WINDOW);
}
