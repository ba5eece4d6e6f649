// Moves, and conversions between generic addresses and those of one space.
#include "ptx/block.h"

// mov.type d, a;   mov.type d, variable+offset;
INLINE uint64_t move(const Inputs *x)
{
    return (x->a + x->mode->offset) & x->mode->mask;
}

// cvta.space.u64 d, a;
INLINE uint64_t to_generic(const Inputs *x)
{
    return x->a + (x->mode->offset + window_of(x->mode->space));
}

// cvta.to.space.u64 d, a;
INLINE uint64_t from_generic(const Inputs *x)
{
    return x->a + (x->mode->offset - window_of(x->mode->space));
}

// isspacep.space p, a;
static uint64_t is_in_space(const Inputs *x)
{
    return space_of(x->a) == x->mode->space;
}

// mov.type d, {a, b, ...};
static void pack(Block *block, const Instruction *in)
{
    uint32_t bits = in->mode.bits / in->source_count;
    for (EACH_THREAD(thread, block->active)) {
        uint64_t whole = 0;
        for (uint32_t i = 0; i < in->source_count; i++)
            whole |= (source(block, i, thread) & low_bits(bits)) << (i * bits);
        set_value(block, &block->registers[in->results[0]], thread, whole);
    }
}

// mov.type {d, e, ...}, a;
static void unpack(Block *block, const Instruction *in)
{
    uint32_t bits = in->mode.bits / in->result_count;
    for (EACH_THREAD(thread, block->active)) {
        uint64_t whole = source(block, 0, thread);
        for (uint32_t i = 0; i < in->result_count; i++)
            set_value(block, &block->registers[in->results[i]], thread,
                      (whole >> (i * bits)) & low_bits(bits));
    }
}

VECTORIZE(move)
VECTORIZE(to_generic)
VECTORIZE(from_generic)

const Opcode ptx_move_opcodes[] = {
    {"mov", "dn", WORDS | T(PRED), 0, VECTORIZED(move)},
    {"mov", "dV", BITS, 0, .execute = pack},
    {"mov", "Dt", BITS, 0, .execute = unpack},
    {"cvta", "dn", T(U64), MOD_SPACE, VECTORIZED(to_generic)},
    {"cvta.to", "dn", T(U64), MOD_SPACE, VECTORIZED(from_generic)},
    {"isspacep", "dw", 0, MOD_SPACE, .lane = is_in_space},
    {0},
};
