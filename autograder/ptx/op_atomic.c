// Atomics. Threads take their turns in order. Each lane function gets the old value as `a`.
#include "ptx/arithmetic.h"
#include "ptx/memory.h"

#define SWAP_AS(type, bytes, old, value) __sync_bool_compare_and_swap((type *)(bytes), old, value)

// A real atomic, as the host or another launch may be using the same bytes.
static bool swap_if_unchanged(void *bytes, size_t size, uint64_t old, uint64_t value)
{
    switch (size) {
    case 2: return SWAP_AS(uint16_t, bytes, old, value);
    case 4: return SWAP_AS(uint32_t, bytes, old, value);
    default: return SWAP_AS(uint64_t, bytes, old, value);
    }
}

// Returns the old value.
static uint64_t update(Block *block, const Instruction *in, uint32_t thread)
{
    Mode mode = in->mode;
    uint64_t address = source(block, 0, thread) + mode.offset, size = mode.bits / 8;
    Access access = mode.modifiers & MOD_SYSTEM ? ACCESS_SYSTEM_ATOMIC : ACCESS_ATOMIC;
    uint8_t *bytes = ptx_access(block, thread, mode.space, address, size, access);
    if (bytes == NULL)
        return 0;
    bool global = (mode.space == SPACE_GENERIC ? space_of(address) : mode.space) == SPACE_GLOBAL;
    if (global && mode.type == TYPE_F32) // only global memory's adder flushes subnormals
        mode.modifiers |= MOD_FTZ;
    for (;;) {
        Inputs x = {&mode, read_value(bytes, size), source(block, 1, thread), source(block, 2, thread), 0};
        uint64_t value = mode.opcode->lane(&x);
        if (value == x.a)
            return x.a;
        block->grid->changes++;
        if (!global)
            write_value(bytes, size, value);
        if (!global || swap_if_unchanged(bytes, size, x.a, value))
            return x.a;
    }
}

// atom{.order}{.scope}{.space}.op.type d, [a], b{, c};
// red{.order}{.scope}{.space}.op.type [a], b;
static void atomic(Block *block, const Instruction *in)
{
    block->polled = true;
    for (EACH_THREAD(thread, block->active))
        set_value(block, &block->registers[in->results[0]], thread, update(block, in, thread));
}

static uint64_t exchange(const Inputs *x)
{
    return x->b;
}

static uint64_t compare_and_swap(const Inputs *x)
{
    return x->a == x->b ? x->c : x->a;
}

static uint64_t increment(const Inputs *x)
{
    return x->a >= x->b ? 0 : x->a + 1;
}

static uint64_t decrement(const Inputs *x)
{
    return x->a == 0 || x->a > x->b ? x->b : x->a - 1;
}

// clang-format off
#define ATOM_AND_RED(name, types, ...) \
    {"atom." name, "dat", types, MOD_MEMORY, __VA_ARGS__, .execute = atomic}, \
    {"red." name, "at", types, MOD_MEMORY, __VA_ARGS__, .execute = atomic}
// clang-format on

const Opcode ptx_atomic_opcodes[] = {
    ATOM_AND_RED("add", INTEGERS_32 | T(U64), .lane = lane_add),
    ATOM_AND_RED("add", FLOATS | HALVES, .lane = ptx_apply_real, .real = ptx_real_add),
    ATOM_AND_RED("min", INTEGERS_32 | INTEGERS_64, .lane = lane_min),
    ATOM_AND_RED("max", INTEGERS_32 | INTEGERS_64, .lane = lane_max),
    ATOM_AND_RED("and", T(B32) | T(B64), .lane = lane_and),
    ATOM_AND_RED("or", T(B32) | T(B64), .lane = lane_or),
    ATOM_AND_RED("xor", T(B32) | T(B64), .lane = lane_xor),
    ATOM_AND_RED("inc", T(U32), .lane = increment),
    ATOM_AND_RED("dec", T(U32), .lane = decrement),
    {"atom.exch", "dat", T(B32) | T(B64), MOD_MEMORY, .lane = exchange, .execute = atomic},
    {"atom.cas", "datt", BITS, MOD_MEMORY, .lane = compare_and_swap, .execute = atomic},
    {0},
};
