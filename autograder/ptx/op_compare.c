// Comparisons and selections.
#include "ptx/arithmetic.h"
#include "ptx/compute.h"
#include "ptx/floats.h"

#include <math.h>

INLINE uint64_t holds(const Mode *mode, Relation outcome)
{
    return (mode->relations & outcome) != 0;
}

// setp.relation.type p, a, b;
INLINE uint64_t compare_integers(const Inputs *x)
{
    uint64_t less = holds(x->mode, LESS), equal = holds(x->mode, EQUAL), greater = holds(x->mode, GREATER);
    uint64_t unequal = is_below(x->a, x->b, x->mode->source_sign) ? less : greater;
    return x->a == x->b ? equal : unequal;
}

INLINE uint64_t compare_reals(const Mode *mode, double a, double b)
{
    uint64_t less = holds(mode, LESS), equal = holds(mode, EQUAL), greater = holds(mode, GREATER);
    uint64_t result = holds(mode, UNORDERED);
    result = a < b ? less : result;
    result = a > b ? greater : result;
    return a == b ? equal : result;
}

INLINE uint64_t compare_f32(const Inputs *x)
{
    return compare_reals(x->mode, as_float(x->a), as_float(x->b));
}

INLINE uint64_t compare_f64(const Inputs *x)
{
    return compare_reals(x->mode, as_double(x->a), as_double(x->b));
}

// Compares a with b, or one half of each if they are pairs.
static bool compare_any(const Inputs *x, uint32_t half)
{
    Type type = x->mode->source_type;
    if (!type_in(type, FLOATS | HALVES))
        return compare_integers(x);
    if (type_in(type, HALF_PAIRS))
        type = ptx_types[type].half;
    Mode mode = *x->mode;
    mode.type = mode.source_type = type;
    return compare_reals(&mode, ptx_unpack(&mode, type, x->a >> (16 * half)),
                         ptx_unpack(&mode, type, x->b >> (16 * half)));
}

static bool combine(const Inputs *x, bool outcome)
{
    bool other = predicate_value(x->mode, x->c);
    uint32_t modifiers = x->mode->modifiers;
    return modifiers & MOD_AND   ? outcome && other
           : modifiers & MOD_OR  ? outcome || other
           : modifiers & MOD_XOR ? outcome != other
                                 : outcome;
}

// setp.relation{.and|.or|.xor}{.ftz}.type p{|q}, a, b{, {!}c};
// q is about the opposite outcome, or for pairs about the upper halves.
static void set_predicates(Block *block, const Instruction *in)
{
    for (EACH_THREAD(thread, block->active)) {
        Inputs x = {&in->mode, source(block, 0, thread), source(block, 1, thread), source(block, 2, thread),
                    0};
        bool first = compare_any(&x, 0);
        bool second = type_in(in->mode.type, HALF_PAIRS) ? compare_any(&x, 1) : !first;
        set_value(block, &block->registers[in->results[0]], thread, combine(&x, first));
        set_value(block, &block->registers[in->results[1]], thread, combine(&x, second));
    }
}

// set.relation{.and|.or|.xor}{.ftz}.type.source_type d, a, b{, {!}c};   True is 1.0, or all ones.
static uint64_t set_value_if(const Inputs *x)
{
    const Mode *mode = x->mode;
    bool pairs = type_in(mode->source_type, HALF_PAIRS);
    Type type = type_in(mode->type, HALF_PAIRS) ? ptx_types[mode->type].half : mode->type;
    uint64_t truth = type_in(type, FLOATS | HALVES) ? ptx_pack(mode, type, 1)
                     : pairs                        ? UINT16_MAX
                                                    : mode->mask;
    uint64_t result = combine(x, compare_any(x, 0)) ? truth : 0;
    return pairs && combine(x, compare_any(x, 1)) ? result | truth << 16 : result;
}

// selp.type d, a, b, predicate;
INLINE uint64_t select_by_predicate(const Inputs *x)
{
    return x->c != 0 ? x->a : x->b;
}

// slct{.ftz}.type.source_type d, a, b, c;   a if c is not negative.
static uint64_t select_by_sign(const Inputs *x)
{
    bool first =
        x->mode->source_type == TYPE_F32 ? ptx_unpack(x->mode, TYPE_F32, x->c) >= 0 : (int32_t)x->c >= 0;
    return first ? x->a : x->b;
}

// testp.class.type p, a;
static int class_of(const Inputs *x)
{
    return x->mode->type == TYPE_F32 ? fpclassify(as_float(x->a)) : fpclassify(as_double(x->a));
}

static uint64_t is_nan(const Inputs *x)
{
    return class_of(x) == FP_NAN;
}

static uint64_t is_number(const Inputs *x)
{
    return !is_nan(x);
}

static uint64_t is_infinite(const Inputs *x)
{
    return class_of(x) == FP_INFINITE;
}

static uint64_t is_finite(const Inputs *x)
{
    return !is_nan(x) && !is_infinite(x);
}

static uint64_t is_subnormal(const Inputs *x)
{
    return class_of(x) == FP_SUBNORMAL;
}

// To PTX, zero is normal.
static uint64_t is_normal(const Inputs *x)
{
    return is_finite(x) && !is_subnormal(x);
}

VECTORIZE(compare_integers, FORMULA_COMPARISON)
VECTORIZE(compare_f32, NO_FORMULA)
VECTORIZE(compare_f64, NO_FORMULA)
VECTORIZE(select_by_predicate, NO_FORMULA)

enum { COMBINED = MOD_RELATION | MOD_AND | MOD_OR | MOD_XOR | MOD_NEGATED | MOD_FTZ };

const Opcode ptx_compare_opcodes[] = {
    {"setp", "dtt", BITS | INTEGERS, MOD_RELATION, VECTORIZED(compare_integers)},
    {"setp", "dtt", T(F32), MOD_RELATION, VECTORIZED(compare_f32)},
    {"setp", "dtt", T(F64), MOD_RELATION, VECTORIZED(compare_f64)},
    {"setp", "ett?p", WORDS | HALVES, COMBINED, .execute = set_predicates},
    {"set", "dss?p", INTEGERS_32 | T(U16) | T(S16) | T(F32) | HALVES, COMBINED, .lane = set_value_if,
     .source_types = WORDS | HALVES},
    {"selp", "dttp", WORDS, 0, VECTORIZED(select_by_predicate)},
    {"slct", "dtts", WORDS, MOD_FTZ, .lane = select_by_sign, .source_types = T(S32) | T(F32)},
    {"testp.notanumber", "dt", FLOATS, 0, .lane = is_nan},
    {"testp.number", "dt", FLOATS, 0, .lane = is_number},
    {"testp.infinite", "dt", FLOATS, 0, .lane = is_infinite},
    {"testp.finite", "dt", FLOATS, 0, .lane = is_finite},
    {"testp.subnormal", "dt", FLOATS, 0, .lane = is_subnormal},
    {"testp.normal", "dt", FLOATS, 0, .lane = is_normal},
    {0},
};
