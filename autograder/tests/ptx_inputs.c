// Inputs for the conformance samples: the values at which arithmetic goes wrong, and random ones.
#include "ptx/floats.h"
#include "tests/ptx_samples.h"

#include <math.h>

enum { EDGES = 32 };

// SplitMix64.
uint64_t samples_random(uint64_t seed)
{
    uint64_t mixed = (seed + 1) * UINT64_C(0x9E3779B97F4A7C15);
    mixed = (mixed ^ (mixed >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    mixed = (mixed ^ (mixed >> 27)) * UINT64_C(0x94D049BB133111EB);
    return mixed ^ (mixed >> 31);
}

// Each of these is followed by its negation.
static uint64_t integer_edge(uint32_t bits, uint32_t index)
{
    uint64_t top = UINT64_C(1) << (bits - 1);
    const uint64_t edges[EDGES / 2] = {
        0,   1,      2,      7,         32,         64,  127,     128,
        255, 0x8000, 0xFFFF, 0x1000001, 0x80000000, top, top - 1, top / 2 + top / (1 << 25) + 1};
    return index % 2 ? -edges[index / 2] : edges[index / 2];
}

static uint64_t real_edge(Type type, uint32_t index)
{
    uint64_t one = ptx_pack(&(Mode){0}, type, 1), infinity = ptx_pack(&(Mode){0}, type, INFINITY);
    uint64_t smallest_normal = infinity & -infinity, nan = infinity | smallest_normal / 2 | 1;
    const uint64_t patterns[] = {0,   1,       smallest_normal - 1, smallest_normal, one - 1,
                                 one, one + 1, infinity - 1,        infinity,        nan};
    const double values[] = {0.5, 1.5, 2.5, 255.5, 0x1p31, 0x1p63};
    size_t i = index / 2, count = G_N_ELEMENTS(patterns);
    uint64_t magnitude = i < count ? patterns[i] : ptx_pack(&(Mode){0}, type, values[i - count]);
    return magnitude | (uint64_t)(index % 2) << (ptx_types[type].bits - 1);
}

// Mostly of moderate size, so that sums and conversions keep some digits of it.
static uint64_t random_real(Type type, uint64_t random)
{
    if (random % 4 == 0)
        return samples_random(random);
    double value = ldexp((double)(int64_t)samples_random(random), (int)(random / 4 % 16) - 70);
    return ptx_pack(&(Mode){0}, type, value);
}

// The index of an edge value, or EDGES for a random value. The first half of the threads pairs every
// edge of operand 0 with every edge of operand 1, or if they are too few for that, with one.
static uint32_t edge_index(uint32_t operand, uint32_t thread, uint32_t thread_count, uint64_t random)
{
    if (thread >= thread_count / 2)
        return EDGES;
    if (operand == 0)
        return thread % EDGES;
    return operand == 1 && thread_count / 2 >= EDGES * EDGES ? thread / EDGES % EDGES : random % EDGES;
}

static uint64_t typed_input(Type type, uint32_t edge, uint64_t random)
{
    uint32_t bits = ptx_types[type].bits;
    if (type == TYPE_PRED)
        return (edge < EDGES ? edge / 8 : random) % 2;
    if (type_in(type, FLOATS | HALVES))
        return (edge < EDGES ? real_edge(type, edge) : random_real(type, random)) & low_bits(bits);
    return (edge < EDGES ? integer_edge(bits, edge)
                         : samples_random(random) >> (random % 2 * (random % 64))) &
           low_bits(bits);
}

uint64_t samples_input(const char *kind, uint32_t operand, uint32_t thread, uint32_t thread_count)
{
    uint64_t random = samples_random((uint64_t)operand << 32 | thread);
    uint32_t edge = edge_index(operand, thread, thread_count, random);
    if (g_str_equal(kind, "lane"))
        return edge < EDGES ? edge : random % 32;
    if (g_str_equal(kind, "count"))
        return edge < EDGES ? (uint8_t)integer_edge(8, edge) : random % 70;
    Type type = ptx_type_named(kind, strlen(kind)), half = ptx_types[type].half;
    if (half == TYPE_NONE)
        return typed_input(type, edge, random);
    return typed_input(half, edge, random) | typed_input(half, random % (2 * EDGES), samples_random(random))
                                                 << 16;
}
