// Floating-point arithmetic: the CPU's own for the plain forms, and by way of doubles for the rest.
//
// The approximate instructions (.approx, .full) give the correctly rounded result here, or nearly so.
#include "ptx/arithmetic.h"
#include "ptx/compute.h"
#include "ptx/floats.h"

#include <fenv.h>
#include <math.h>

// Defines name_f32 and name_f64, the plain forms of an instruction, from an expression in a, b and c.
#define PLAIN_FORMS(name, single_expression, double_expression)                                              \
    INLINE uint64_t name##_f32(const Inputs *x)                                                              \
    {                                                                                                        \
        G_GNUC_UNUSED float a = as_float(x->a), b = as_float(x->b), c = as_float(x->c);                      \
        return single_result(single_expression);                                                             \
    }                                                                                                        \
    INLINE uint64_t name##_f64(const Inputs *x)                                                              \
    {                                                                                                        \
        G_GNUC_UNUSED double a = as_double(x->a), b = as_double(x->b), c = as_double(x->c);                  \
        return double_bits(double_expression);                                                               \
    }                                                                                                        \
    VECTORIZE(name##_f32, NO_FORMULA)                                                                        \
    VECTORIZE(name##_f64, NO_FORMULA)

// min and max ignore one NaN, and put -0 below +0.
#define SMALLER(a, b) (isnan(b) | ((a) < (b)) | (((a) == (b)) & (signbit(a) != 0)) ? (a) : (b))
#define LARGER(a, b) (isnan(b) | ((a) > (b)) | (((a) == (b)) & (signbit(b) != 0)) ? (a) : (b))

// clang-format off
PLAIN_FORMS(add, a + b, a + b)
PLAIN_FORMS(sub, a - b, a - b)
PLAIN_FORMS(mul, a * b, a * b)
PLAIN_FORMS(div, a / b, a / b)
PLAIN_FORMS(fma, fmaf(a, b, c), fma(a, b, c))
PLAIN_FORMS(rcp, 1 / a, 1 / a)
PLAIN_FORMS(sqrt, sqrtf(a), sqrt(a))
PLAIN_FORMS(neg, -a, -a)
PLAIN_FORMS(abs, fabsf(a), fabs(a))
PLAIN_FORMS(min, SMALLER(a, b), SMALLER(a, b))
PLAIN_FORMS(max, LARGER(a, b), LARGER(a, b))
// clang-format on

// Double precision has no wider format to round from, so the CPU rounds it.
static double apply_directed(const Mode *mode, double a, double b, double c)
{
    static const int directions[] = {[ROUND_NEAREST] = FE_TONEAREST,
                                     [ROUND_ZERO] = FE_TOWARDZERO,
                                     [ROUND_DOWN] = FE_DOWNWARD,
                                     [ROUND_UP] = FE_UPWARD};
    fesetround(directions[mode->rounding]);
    double result = mode->opcode->real(mode, a, b, c);
    fesetround(FE_TONEAREST);
    return result;
}

static uint64_t apply_to_one(const Inputs *x)
{
    const Mode *mode = x->mode;
    Type type = mode->type;
    double a = ptx_unpack(mode, type, x->a), b = ptx_unpack(mode, type, x->b),
           c = ptx_unpack(mode, type, x->c);
    bool directed = type == TYPE_F64 && mode->rounding != ROUND_NEAREST;
    return ptx_pack(mode, type, directed ? apply_directed(mode, a, b, c) : mode->opcode->real(mode, a, b, c));
}

uint64_t ptx_apply_real(const Inputs *x)
{
    return ptx_apply_to_halves(apply_to_one, x);
}

#define REAL(name)                                                                                           \
    double name(G_GNUC_UNUSED const Mode *mode, double a, G_GNUC_UNUSED double b, G_GNUC_UNUSED double c)

// add{.rounding}{.ftz}{.sat}.type d, a, b;
REAL(ptx_real_add)
{
    double sum = a + b;
    if (mode->type == TYPE_F64)
        return sum;
    if (sum == 0 && mode->rounding == ROUND_DOWN) // x - x is -0 in this direction
        return signbit(a) || signbit(b) ? -0.0 : 0.0;
    double from_b = sum - a; // Knuth's exact error of a sum
    return ptx_round_to_odd(sum, (a - (sum - from_b)) + (b - from_b));
}

// sub{.rounding}{.ftz}{.sat}.type d, a, b;
static REAL(real_subtract)
{
    return ptx_real_add(mode, a, -b, 0);
}

// mul{.rounding}{.ftz}{.sat}.type d, a, b;   For the narrow formats the product is exact.
static REAL(real_multiply)
{
    return a * b;
}

// fma.rounding{.ftz}{.sat}{.relu}.type d, a, b, c;
static REAL(real_fma)
{
    return mode->type == TYPE_F64 ? fma(a, b, c) : ptx_real_add(mode, a * b, c, 0);
}

// div.rounding{.ftz}.type d, a, b;   A double has enough digits that rounding twice does no harm.
static REAL(real_divide)
{
    return a / b;
}

// div.approx{.ftz}.f32 d, a, b;   The reciprocal of a huge divisor is zero.
static REAL(real_divide_roughly)
{
    return fabs(b) > 0x1p126 ? a * copysign(0, b) : a / b;
}

// rcp.rounding{.ftz}.type d, a;
static REAL(real_reciprocal)
{
    return 1 / a;
}

// sqrt.rounding{.ftz}.type d, a;
static REAL(real_sqrt)
{
    return sqrt(a);
}

// rsqrt.approx{.ftz}.type d, a;
static REAL(real_rsqrt)
{
    return 1 / sqrt(a);
}

// neg{.ftz}.type d, a;
static REAL(real_negate)
{
    return -a;
}

// abs{.ftz}.type d, a;
static REAL(real_absolute)
{
    return fabs(a);
}

// min{.ftz}{.NaN}.type d, a, b;
static REAL(real_min)
{
    return (mode->modifiers & MOD_NAN) && isunordered(a, b) ? NAN : SMALLER(a, b);
}

// max{.ftz}{.NaN}.type d, a, b;
static REAL(real_max)
{
    return (mode->modifiers & MOD_NAN) && isunordered(a, b) ? NAN : LARGER(a, b);
}

// sin.approx{.ftz}.f32 d, a;
static REAL(real_sin)
{
    return sin(a);
}

// cos.approx{.ftz}.f32 d, a;
static REAL(real_cos)
{
    return cos(a);
}

// tanh.approx.type d, a;
static REAL(real_tanh)
{
    return tanh(a);
}

// ex2.approx{.ftz}.type d, a;
static REAL(real_exp2)
{
    return exp2(a);
}

// lg2.approx{.ftz}.f32 d, a;
static REAL(real_log2)
{
    return log2(a);
}

// rcp.approx.ftz.f64 d, a;   rsqrt.approx.ftz.f64 d, a;   These read and write only the upper 32 bits.
static uint64_t apply_to_upper_word(const Inputs *x)
{
    const uint64_t upper = ~(uint64_t)UINT32_MAX;
    uint64_t result = apply_to_one(&(Inputs){x->mode, x->a & upper, 0, 0, 0});
    return isnan(as_double(result)) ? (uint64_t)CANONICAL_NAN << 32 : result & upper;
}

// copysign.type d, sign, magnitude;
INLINE uint64_t copy_sign(const Inputs *x)
{
    uint64_t magnitude = x->mode->mask >> 1;
    return (x->a & ~magnitude) | (x->b & magnitude);
}

VECTORIZE(copy_sign, NO_FORMULA)

#define GENERAL(function) .lane = ptx_apply_real, .real = (function)
// clang-format off
#define ALL_FORMS(name, operands, plain, general_types, modifiers, function) \
    {name, operands, T(F32), MOD_NEAREST, VECTORIZED(plain##_f32)},          \
    {name, operands, T(F64), MOD_NEAREST, VECTORIZED(plain##_f64)},          \
    {name, operands, general_types, modifiers, GENERAL(function)}
// clang-format on

enum { ROUNDED = MOD_ROUNDING | MOD_FTZ };

const Opcode ptx_float_opcodes[] = {
    ALL_FORMS("add", "dtt", add, FLOATS | HALVES, ROUNDED | MOD_SAT, ptx_real_add),
    ALL_FORMS("sub", "dtt", sub, FLOATS | HALVES, ROUNDED | MOD_SAT, real_subtract),
    ALL_FORMS("mul", "dtt", mul, FLOATS | HALVES, ROUNDED | MOD_SAT, real_multiply),
    ALL_FORMS("fma", "dttt", fma, FLOATS | HALVES, ROUNDED | MOD_SAT | MOD_RELU, real_fma),
    ALL_FORMS("mad", "dttt", fma, FLOATS, ROUNDED | MOD_SAT, real_fma),
    ALL_FORMS("div", "dtt", div, FLOATS, ROUNDED, real_divide),
    ALL_FORMS("rcp", "dt", rcp, FLOATS, ROUNDED, real_reciprocal),
    ALL_FORMS("sqrt", "dt", sqrt, FLOATS, ROUNDED, real_sqrt),
    ALL_FORMS("neg", "dt", neg, T(F32) | HALVES, MOD_FTZ, real_negate),
    ALL_FORMS("abs", "dt", abs, T(F32) | HALVES, MOD_FTZ, real_absolute),
    ALL_FORMS("min", "dtt", min, T(F32) | HALVES, MOD_FTZ | MOD_NAN, real_min),
    ALL_FORMS("max", "dtt", max, T(F32) | HALVES, MOD_FTZ | MOD_NAN, real_max),
    {"copysign", "dtt", FLOATS, 0, VECTORIZED(copy_sign)},
    {"div.full", "dtt", T(F32), MOD_FTZ, GENERAL(real_divide)},
    {"div.approx", "dtt", T(F32), MOD_FTZ, GENERAL(real_divide_roughly)},
    {"rcp.approx", "dt", T(F32), MOD_FTZ, GENERAL(real_reciprocal)},
    {"rcp.approx", "dt", T(F64), MOD_FTZ, .lane = apply_to_upper_word, .real = real_reciprocal},
    {"sqrt.approx", "dt", T(F32), MOD_FTZ, GENERAL(real_sqrt)},
    {"rsqrt.approx", "dt", T(F32), MOD_FTZ, GENERAL(real_rsqrt)},
    {"rsqrt.approx", "dt", T(F64), 0, GENERAL(real_rsqrt)},
    {"rsqrt.approx", "dt", T(F64), MOD_FTZ, .lane = apply_to_upper_word, .real = real_rsqrt},
    {"sin.approx", "dt", T(F32), MOD_FTZ, GENERAL(real_sin)},
    {"cos.approx", "dt", T(F32), MOD_FTZ, GENERAL(real_cos)},
    {"lg2.approx", "dt", T(F32), MOD_FTZ, GENERAL(real_log2)},
    {"ex2.approx", "dt", T(F32) | HALVES, MOD_FTZ, GENERAL(real_exp2)},
    {"tanh.approx", "dt", T(F32) | HALVES, 0, GENERAL(real_tanh)},
    {0},
};
