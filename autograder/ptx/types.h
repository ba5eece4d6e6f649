// PTX's data types, and how their values sit in a register.
//
// Every register is 64 bits wide here, whatever its type. A narrower value is zero-extended.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

// For whatever a vectorised loop calls.
#define INLINE static inline __attribute__((always_inline))

// For the slow path of a function whose quick one should stay small.
#define NOINLINE __attribute__((noinline))

typedef enum {
    TYPE_NONE,
    TYPE_PRED,
    TYPE_B8,
    TYPE_B16,
    TYPE_B32,
    TYPE_B64,
    TYPE_U8,
    TYPE_U16,
    TYPE_U32,
    TYPE_U64,
    TYPE_S8,
    TYPE_S16,
    TYPE_S32,
    TYPE_S64,
    TYPE_U16X2,
    TYPE_S16X2,
    TYPE_F16,
    TYPE_BF16,
    TYPE_F16X2,
    TYPE_BF16X2,
    TYPE_F32,
    TYPE_F64,
    TYPE_COUNT,
} Type;

// Sets of types.
#define T(name) (1U << TYPE_##name)
enum {
    BITS = T(B16) | T(B32) | T(B64),
    UNSIGNED = T(U16) | T(U32) | T(U64),
    SIGNED = T(S16) | T(S32) | T(S64),
    INTEGERS = UNSIGNED | SIGNED,
    INTEGERS_32 = T(U32) | T(S32),
    INTEGERS_64 = T(U64) | T(S64),
    BYTES = T(U8) | T(S8),
    HALF_PAIRS = T(F16X2) | T(BF16X2),
    HALVES = T(F16) | T(BF16) | HALF_PAIRS,
    FLOATS = T(F32) | T(F64),
    WORDS = BITS | INTEGERS | FLOATS,
};

typedef struct {
    const char *name;
    uint32_t bits;
    bool is_signed;
    Type half; // for a pair: the type of each half
} TypeInfo;

extern const TypeInfo ptx_types[TYPE_COUNT];

Type ptx_type_named(const char *name, size_t length); // or TYPE_NONE

INLINE bool type_in(Type type, uint32_t set)
{
    return (set >> type) & 1;
}

INLINE uint64_t low_bits(uint64_t count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

// `sign` is the value's sign bit, or 0 for an unsigned value.
INLINE int64_t extend(uint64_t value, uint64_t sign)
{
    return (int64_t)((value ^ sign) - sign);
}

INLINE float as_float(uint64_t bits)
{
    uint32_t word = (uint32_t)bits;
    float value;
    memcpy(&value, &word, sizeof value);
    return value;
}

INLINE double as_double(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

INLINE uint32_t float_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

INLINE uint64_t double_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}
