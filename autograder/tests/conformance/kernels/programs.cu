// Whole kernels whose results on a GPU and in the interpreter must agree: control flow, memory spaces,
// calls, cooperation and the math library. No result depends on the order in which threads run.
//
// Each runs as 3 blocks of 16 x 4 x 2 threads, with a word of dynamic shared memory for each thread.
// `in` is random and `out` starts as zeros. The names that start with `near_` may differ by rounding.
#include <cassert>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace cg = cooperative_groups;
typedef unsigned long long Word;

#define PROGRAM(name) extern "C" __global__ void name(const Word *in, Word *out)

constexpr unsigned BLOCK = 128, BLOCKS = 3, THREADS = BLOCK * BLOCKS, ALL = ~0U;

static __device__ unsigned local_id()
{
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

static __device__ unsigned id()
{
    return blockIdx.x * BLOCK + local_id();
}

// This thread's n-th result.
static __device__ Word &result(Word *out, unsigned n)
{
    return out[n * THREADS + id()];
}

PROGRAM(divergent_loops)
{
    unsigned n = in[id()] % 1000 + 1, steps = 0;
    for (; n != 1; steps++) {
        if (n % 7 == 0 && steps > 40)
            break;
        n = n % 2 ? 3 * n + 1 : n / 2;
    }
    result(out, 0) = steps;
    if (id() % 5 == 0)
        return;
    for (unsigned i = 0; i < id() % 9; i++)
        for (unsigned k = i; k < 6; k++)
            if (in[i * 8 + k] & 1)
                result(out, 1) += in[k + id()];
}

PROGRAM(jump_table)
{
    unsigned value;
    asm("{ targets: .branchtargets first, second, third;\n"
        "brx.idx %1, targets;\n"
        "first: mov.u32 %0, 10; bra done;\n"
        "second: mov.u32 %0, 20; bra done;\n"
        "third: mov.u32 %0, 30;\n"
        "done: }"
        : "=r"(value)
        : "r"(unsigned(in[id()] % 3)));
    result(out, 0) = value;
    if (value == 20)
        asm volatile("exit;");
    if (value == 40)
        __trap();
    assert(value != 50);
    result(out, 1) = 1;
}

struct Mixed {
    char tag;
    double weight;
    short parts[5];
};

static __device__ __noinline__ Mixed stir(Mixed mixed, int *counter)
{
    mixed.parts[mixed.tag % 5] += ++*counter;
    mixed.weight *= 1.5;
    return mixed;
}

static __device__ __noinline__ unsigned fibonacci(unsigned n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

// Each level has an array of its own, which the next level changes.
static __device__ __noinline__ unsigned nest(unsigned depth, unsigned *outer)
{
    unsigned own[4] = {depth, 1, 2, 3};
    outer[depth % 4] += 7;
    return (depth > 0 ? nest(depth - 1, own) : 0) * 3 + own[(depth + 3) % 4];
}

PROGRAM(calls)
{
    int counter = id();
    Mixed mixed = stir({char(in[id()] % 100), double(id()), {1, 2, 3, 4, 5}}, &counter);
    result(out, 0) = mixed.parts[in[id()] % 5] + Word(mixed.weight) + counter;
    result(out, 1) = fibonacci(in[id()] % 9);
    unsigned top[4] = {};
    result(out, 2) = nest(id() % 6, top);
    result(out, 3) = top[id() % 4];
}

struct Shape {
    __device__ virtual int area(int size) const
    {
        return size;
    }
};
struct Square : Shape {
    __device__ int area(int size) const override
    {
        return size * size;
    }
};

static __device__ int twice(int x)
{
    return 2 * x;
}

static __device__ int negated(int x)
{
    return -x;
}

__device__ int (*operations[2])(int) = {twice, negated};

PROGRAM(indirect_calls)
{
    Shape line;
    Square square;
    const Shape *shape = in[id()] & 1 ? &line : &square;
    result(out, 0) = shape->area(id());
    result(out, 1) = operations[in[id()] >> 63](id());
}

struct __attribute__((packed)) Packed {
    char tag;
    const int *pointer;
};

__device__ int primes[8] = {2, 3, 5, 7, 11};
__device__ const int *third_prime = &primes[2];
__device__ Packed packed = {9, &primes[4]};
__device__ const char *names[2] = {"stream", "event"};
__device__ double scale = -2.25;
__constant__ float weights[2][2] = {{0.5f, 1.5f}, {-3, 1e10f}};

PROGRAM(variables)
{
    result(out, 0) = primes[id() % 8] + *third_prime + *packed.pointer + packed.tag;
    result(out, 1) = names[id() % 2][id() % 5];
    result(out, 2) = __double_as_longlong(scale * weights[id() % 2][id() / 2 % 2]);
}

static __device__ __noinline__ Word swap_in(Word *anywhere, Word value)
{
    Word old = *anywhere;
    *anywhere = value;
    return old + __isShared(anywhere) + 2 * __isLocal(anywhere) + 4 * __isGlobal(anywhere);
}

PROGRAM(generic_pointers)
{
    __shared__ Word fixed[BLOCK];
    extern __shared__ Word dynamic[];
    Word own[8];
    for (unsigned i = 0; i < 8; i++)
        own[i] = in[id() + i];
    fixed[local_id()] = id();
    dynamic[local_id()] = 2 * id();
    Word *places[] = {&own[id() % 8], &fixed[local_id()], &dynamic[local_id()], &result(out, 0)};
    result(out, 1) = swap_in(places[in[id()] % 4], 99);
    __syncthreads();
    result(out, 2) = own[id() % 8] + fixed[BLOCK - 1 - local_id()] + dynamic[local_id() ^ 37];
}

PROGRAM(vectors)
{
    uint4 words = __ldg(reinterpret_cast<const uint4 *>(in) + (id() * 7) % THREADS);
    char4 bytes = reinterpret_cast<const char4 *>(in)[id()];
    ulonglong2 pair = reinterpret_cast<const ulonglong2 *>(in)[id()];
    reinterpret_cast<uint4 *>(out)[id()] = make_uint4(words.w, words.x + bytes.x, words.y * bytes.w, words.z);
    reinterpret_cast<ulonglong2 *>(out)[THREADS + id()] = make_ulonglong2(pair.y, pair.x + bytes.z);
}

PROGRAM(barriers)
{
    __shared__ Word sums[BLOCK];
    unsigned t = local_id();
    sums[t] = in[id()];
    for (unsigned stride = BLOCK / 2; stride > 0; stride /= 2) {
        __syncthreads();
        if (t < stride)
            sums[t] += sums[t + stride];
    }
    result(out, 0) = __syncthreads_count(in[id()] & 1) + sums[0];
    if (t >= 70)
        return;
    __syncthreads();
    sums[t] = t * t;
    __syncthreads();
    result(out, 1) = sums[69 - t];
}

// In each pair of warps, one produces and the other consumes.
PROGRAM(named_barriers)
{
    __shared__ Word mailbox[BLOCK];
    unsigned t = local_id(), full = 1 + t / 64, empty = 3 + t / 64;
    for (unsigned round = 0; round < 3; round++) {
        if (t % 64 < 32) {
            mailbox[t] = in[id() + round];
            asm volatile("bar.arrive %0, 64; bar.sync %1, 64;" ::"r"(full), "r"(empty) : "memory");
        } else {
            asm volatile("bar.sync %0, 64;" ::"r"(full) : "memory");
            result(out, round) = mailbox[t - 32];
            asm volatile("bar.arrive %0, 64;" ::"r"(empty) : "memory");
        }
    }
}

PROGRAM(divergent_warps)
{
    unsigned value = in[id()], chosen = __ballot_sync(ALL, value & 1);
    if (value & 1) {
        result(out, 0) = __shfl_sync(chosen, value, __ffs(chosen) - 1);
        result(out, 1) = __shfl_xor_sync(ALL, value, 1);
    } else {
        result(out, 0) = __match_any_sync(~chosen, value % 3);
        result(out, 2) = __shfl_xor_sync(ALL, value / 2, 1);
    }
    __syncwarp();
    if (id() % 4 == 3)
        return;
    result(out, 3) = __ballot_sync(ALL, value & 2);
}

PROGRAM(groups)
{
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
    cg::thread_block_tile<8> eight = cg::tiled_partition<8>(block);
    int value = in[id()] % 1000;
    result(out, 0) = cg::reduce(warp, value, cg::plus<int>());
    result(out, 1) = cg::inclusive_scan(eight, value);
    cg::coalesced_group alike = cg::labeled_partition(warp, value % 3);
    result(out, 2) = cg::reduce(alike, value, cg::greater<int>()) + 1000 * alike.thread_rank();
    __shared__ cg::block_tile_memory<BLOCK> scratch;
    cg::thread_block_tile<64> pair = cg::tiled_partition<64>(cg::this_thread_block(scratch));
    result(out, 3) = cg::reduce(pair, value, cg::plus<int>());
}

PROGRAM(contended_atomics)
{
    __shared__ unsigned bins[4];
    if (local_id() < 4)
        bins[local_id()] = 0;
    __syncthreads();
    atomicAdd(&bins[in[id()] % 4], 1);
    atomicMax(&out[0], in[id()]);
    atomicAdd_system(&out[1], in[id()]);
    for (Word seen = 0, expected = 1; seen != expected;) {
        expected = seen;
        seen = atomicCAS(&out[2], expected, expected + id());
    }
    __syncthreads();
    result(out, 1) = bins[id() % 4];
}

PROGRAM(spin_lock)
{
    while (atomicCAS(&out[0], 0, 1) != 0)
        continue;
    __threadfence();
    *static_cast<volatile Word *>(&out[1]) = *static_cast<volatile Word *>(&out[1]) + id();
    __threadfence();
    atomicExch(&out[0], 0);
}

// The last block goes first, and the last of each block's first 8 threads.
PROGRAM(waits_for_later_threads)
{
    volatile Word *turn = &out[0], *hash = &out[1];
    if (local_id() >= 8)
        return;
    while (*turn != (BLOCKS - blockIdx.x) * 8 - 1 - local_id())
        __nanosleep(20);
    __threadfence();
    *hash = *hash * 31 + id();
    __threadfence();
    *turn = *turn + 1;
}

PROGRAM(clocks)
{
    long long start = clock64();
    unsigned short_start = clock(), smid, multiprocessors;
    while (clock64() - start < 100000)
        continue;
    asm("mov.u32 %0, %%smid; mov.u32 %1, %%nsmid;" : "=r"(smid), "=r"(multiprocessors));
    result(out, 0) = unsigned(clock()) - short_start > 90000;
    result(out, 1) = smid < multiprocessors;
}

PROGRAM(printing)
{
    if (id() != 200)
        return;
    printf("plain 100%%\n");
    printf("%d %5u|%-5x|%#o %+lld %llX %c %hd\n", -7, 8U, 255, 8, (long long)in[0], in[1], 'k', short(-2));
    printf("%f %.2e %8.3g %08.1f %a\n", 1.5f, 12345.678, 0.00012, -2.25, 0.75);
    out[0] = printf("%s|%8s|%.3s|%*d|%p\n", names[0], names[1], names[0], 4, 5, (void *)0x1234);
}

PROGRAM(halves)
{
    float x = int(in[id()] % 2001 - 1000) / 64.0f, y = int(in[id() + 1] % 501) / 32.0f + 1;
    __half a = __float2half(x), b = __float2half(y);
    __half2 pair = __hfma2(__halves2half2(a, b), __half2half2(b), __floats2half2_rn(y, x));
    __nv_bfloat16 c = __float2bfloat16(x), d = __float2bfloat16(y);
    result(out, 0) = __half_as_ushort(__hmul_rn(a, b) + __hmax(a, b));
    result(out, 1) = __half2int_rn(__low2half(pair)) + 1000 * (__high2half(pair) > a);
    result(out, 2) = __bfloat16_as_ushort(__hmul(__hadd(c, d), d));
}

// The math library: thread t of the first 16 takes each function at its own x and y.
// clang-format off
#define APPROXIMATE_FUNCTIONS(one, two) \
    one(sin) one(cos) one(tan) one(asin) one(acos) one(atan) one(sinh) one(cosh) one(tanh) one(asinh) \
    one(acosh) one(atanh) one(exp) one(exp2) one(exp10) one(expm1) one(log) one(log2) one(log10) \
    one(log1p) one(cbrt) one(rsqrt) one(erf) one(erfc) one(erfinv) one(tgamma) one(lgamma) one(sinpi) \
    one(normcdf) two(pow) two(atan2) two(hypot)
#define EXACT_FUNCTIONS(one, two) \
    one(sqrt) one(round) one(rint) one(floor) one(logb) one(llround) two(fmod) two(remainder) two(fdim) \
    two(nextafter) two(fmax)
// clang-format on

__constant__ double arguments[17] = {0.3,   -0.7,     0.999, 1, 2.5,       -3.25, 17.1, 80.5, 1e-3,
                                     1e-40, 123456.7, 3e30,  0, -INFINITY, NAN,   0.5,  7};

static __device__ Word bits(float value)
{
    return value == value ? __float_as_uint(value) : ALL;
}

static __device__ Word bits(double value)
{
    return value == value ? __double_as_longlong(value) : ~0ULL;
}

#define ONE_FLOAT(name) *out = bits(float(name##f(x))), out += 16;
#define TWO_FLOATS(name) *out = bits(name##f(x, y)), out += 16;
#define ONE_DOUBLE(name) *out = bits(double(name(x))), out += 16;
#define TWO_DOUBLES(name) *out = bits(name(x, y)), out += 16;

#define MATH_PROGRAM(name, Real, calls)                                                                      \
    PROGRAM(name)                                                                                            \
    {                                                                                                        \
        if (id() >= 16)                                                                                      \
            return;                                                                                          \
        Real x = arguments[id()], y = arguments[id() + 1];                                                   \
        out += id();                                                                                         \
        calls                                                                                                \
    }

MATH_PROGRAM(near_float_math, float, APPROXIMATE_FUNCTIONS(ONE_FLOAT, TWO_FLOATS))
MATH_PROGRAM(near_double_math, double, APPROXIMATE_FUNCTIONS(ONE_DOUBLE, TWO_DOUBLES))
MATH_PROGRAM(float_math, float, EXACT_FUNCTIONS(ONE_FLOAT, TWO_FLOATS))
MATH_PROGRAM(double_math, double, EXACT_FUNCTIONS(ONE_DOUBLE, TWO_DOUBLES))
