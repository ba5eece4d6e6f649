// The operations that plain instructions share with atomics and warp reductions.
#pragma once

#include "ptx/opcodes.h"

// add.type d, a, b;
INLINE uint64_t lane_add(const Inputs *x)
{
    return (x->a + x->b) & x->mode->mask;
}

// Flipping the sign bit makes signed values compare as unsigned ones do.
INLINE bool is_below(uint64_t a, uint64_t b, uint64_t sign)
{
    return (a ^ sign) < (b ^ sign);
}

// min.type d, a, b;
INLINE uint64_t lane_min(const Inputs *x)
{
    return is_below(x->a, x->b, x->mode->sign) ? x->a : x->b;
}

// max.type d, a, b;
INLINE uint64_t lane_max(const Inputs *x)
{
    return is_below(x->a, x->b, x->mode->sign) ? x->b : x->a;
}

// and.type d, a, b;
INLINE uint64_t lane_and(const Inputs *x)
{
    return x->a & x->b;
}

// or.type d, a, b;
INLINE uint64_t lane_or(const Inputs *x)
{
    return x->a | x->b;
}

// xor.type d, a, b;
INLINE uint64_t lane_xor(const Inputs *x)
{
    return x->a ^ x->b;
}

// Applies `function` to a value, or to each half of a pair.
uint64_t ptx_apply_to_halves(LaneFunction *function, const Inputs *x);

// Applies the opcode's real function, with the instruction's rounding, .ftz and .sat.
uint64_t ptx_apply_real(const Inputs *x);
double ptx_real_add(const Mode *mode, double a, double b, double c);
