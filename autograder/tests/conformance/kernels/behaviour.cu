// Kernels for what a GPU cannot show: footprints, faults, limits and simulated time. See ptx_run_test.c.
//
// A comment that names a kernel marks the line at which the test expects that kernel to be reported.
#include <cassert>
#include <cstdio>

#define KERNEL(name) extern "C" __global__ void name(int *in, int *out)

static __device__ int id()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

KERNEL(stencil)
{
    if (id() > 0 && id() < 999)
        out[id()] = in[id() - 1] + in[id() + 1];
}

KERNEL(scatter_bytes)
{
    if (in[id()] % 5 != 0)
        reinterpret_cast<char *>(out)[in[id()]] = 1;
}

KERNEL(every_third)
{
    out[3 * id()] = 1;
}

KERNEL(tiles)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    out[y * 100 + x] = x + 1000 * y;
}

__constant__ int table[64] = {5, 6, 7};

KERNEL(kinds_of_access)
{
    atomicAdd(&out[0], table[1 + id() % 2]);
    atomicAdd_system(&out[2], 1);
}

KERNEL(overrun)
{
    int value = in[id()];
    out[id()] = value + 1; // overrun
}

KERNEL(straddle)
{
    out[0] = *reinterpret_cast<long long *>(in + 2) == 0;
}

KERNEL(uninitialised)
{
    __shared__ int leftovers[64];
    out[id()] = static_cast<volatile int *>(leftovers)[threadIdx.x];
    leftovers[threadIdx.x] = 7;
}

KERNEL(reconverges)
{
    int total = 0;
    for (int i = 0; i < id() % 7; i++)
        if (__builtin_expect(in[i + id()] == 0, 0))
            total += printf("%d", i);
    out[id()] = __activemask() + (total < 0);
}

KERNEL(greets)
{
    printf("%d.%d ", blockIdx.x, threadIdx.x);
}

KERNEL(spins_on_cycles)
{
    for (long long start = clock64(); clock64() - start < in[0] * 1980LL;)
        continue;
}

KERNEL(spins_on_nanoseconds)
{
    unsigned long long start, now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    while (now - start < in[0] * 1000ULL);
}

KERNEL(spins_ten_times)
{
#pragma unroll 1
    for (int i = 0; i < 10; i++)
        for (long long start = clock64(); clock64() - start < in[0] * 198LL;)
            continue;
}

KERNEL(sleeps)
{
    for (int i = 0; i < in[0] / 1000; i++)
        __nanosleep(1000000);
}

KERNEL(never_ends)
{
    while (static_cast<volatile int *>(in)[1] == 0) // never_ends
        continue;
}

KERNEL(deadlocks)
{
    if (threadIdx.x == 0)
        asm volatile("bar.sync 1;"); // deadlocks
    else
        asm volatile("bar.sync 2;" ::: "memory");
}

KERNEL(asserts)
{
    assert(id() != 70); // asserts
}

KERNEL(traps)
{
    if (id() == 70)
        __trap(); // traps
}

KERNEL(misaligned)
{
    atomicAdd(reinterpret_cast<int *>(reinterpret_cast<char *>(out) + (id() == 70)), 1); // misaligned
}

KERNEL(outside_shared)
{
    __shared__ int few[64];
    static_cast<volatile int *>(few)[id() == 70 ? 64 : 0] = 1; // outside_shared
}

KERNEL(outside_local)
{
    volatile int few[4];
    few[in[0] + (id() == 70) * 4000] = 1; // outside_local
    out[0] = few[in[1]];
}

static __device__ __noinline__ int descend(int *cell)
{
    return ++*cell == 0 ? 0 : descend(cell) ^ *cell; // overflows_stack
}

KERNEL(overflows_stack)
{
    if (id() == 70)
        out[0] = descend(in);
}

KERNEL(allocates)
{
    if (id() == 70)
        *reinterpret_cast<void **>(out) = malloc(16); // allocates
}

KERNEL(fetches_texture)
{
    if (id() == 70)
        out[0] = tex1Dfetch<int>(in[0], 0); // fetches_texture
}

struct Options {
    char tag;
    double scale;
    short sizes[3];
};

extern "C" __global__ void __launch_bounds__(128) takes_struct(char first, Options options, int *out)
{
    __shared__ double scratch[10];
    scratch[threadIdx.x] = options.scale;
    __syncthreads();
    out[0] = first + options.tag + scratch[0] * options.sizes[first];
}
