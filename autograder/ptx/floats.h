// Floating-point formats. A double holds any value of any of them, so the general instructions unpack
// their operands to doubles, compute, and round once as they pack the result.
#pragma once

#include "ptx/module.h"

#define CANONICAL_NAN UINT32_C(0x7FFFFFFF) // what every single-precision operation gives for NaN

// These apply the mode's .ftz. Packing also applies its rounding, .sat and .relu.
double ptx_unpack(const Mode *mode, Type type, uint64_t bits);
uint64_t ptx_pack(const Mode *mode, Type type, double value);

// `value` is a rounded result, and `error` has the sign of what it lacks. Of the two doubles around the
// exact result this gives the odd one, which rounds to any narrower format as the exact result would.
double ptx_round_to_odd(double value, double error);

INLINE uint64_t single_result(float value)
{
    return value == value ? float_bits(value) : CANONICAL_NAN; // NOLINT(misc-redundant-expression)
}
