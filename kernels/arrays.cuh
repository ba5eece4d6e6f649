// Kernels on arrays of n floats, one thread for each element. arrays_reference.h has each in plain C.
//
//     scale<<<blocks_for(n), THREADS, 0, stream>>>(d_in, d_out, n, 2.0f);
#pragma once

enum { THREADS = 256 };

static inline int blocks_for(int n)
{
    return (n + THREADS - 1) / THREADS;
}

// out[i] = factor * in[i]. `in` and `out` may be the same array.
__global__ void scale(const float *in, float *out, int n, float factor)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = factor * in[i];
}

// out[i] = in[i] * in[i]. `in` and `out` may be the same array.
__global__ void square(const float *in, float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = in[i] * in[i];
}

// out[i] is the mean of in[i] and its two neighbours. At an end, in[i] stands in for the missing one.
__global__ void smooth(const float *in, float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = (in[i > 0 ? i - 1 : i] + in[i] + in[i < n - 1 ? i + 1 : i]) / 3;
}

// out[i] = a[i] + b[i] + c[i]
__global__ void add3(const float *a, const float *b, const float *c, float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = a[i] + b[i] + c[i];
}
