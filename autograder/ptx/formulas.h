// Follows values that rise evenly from thread to thread, without working them out for each.
//
// `base + 4 * threadIdx.x` is such a value, and so are most addresses. An instruction on them is tried on
// two or three threads only. The last thread shows whether the result wrapped round on the way.
#pragma once

#include "ptx/block.h"

// What an integer instruction makes of sources that rise evenly from thread to thread.
typedef enum {
    NO_FORMULA,
    FORMULA_SUM,        // its result does so too,
    FORMULA_PRODUCT,    // or only if a or b is the same for all threads,
    FORMULA_SHIFT,      // or only if b is
    FORMULA_COMPARISON, // it may hold up to some thread, and not after
} Formula;

enum { MAX_STEP = 1 << 20 }; // so that a whole block wraps a 32-bit value once at most

typedef struct {
    LaneFunction *function;
    const Mode *mode;
    const Register *a, *b, *c;
    Register *result;
    uint32_t last_thread;
} Operation;

INLINE uint64_t linear_value(const Register *reg, uint32_t thread)
{
    return reg->value + (int64_t)reg->step * thread;
}

INLINE uint64_t result_for(const Operation *op, uint32_t thread)
{
    Inputs x = {op->mode, linear_value(op->a, thread), linear_value(op->b, thread),
                linear_value(op->c, thread), 0};
    return op->function(&x);
}

INLINE bool follow_line(const Operation *op)
{
    uint64_t first = result_for(op, 0), step = result_for(op, 1) - first;
    if (step + MAX_STEP > 2 * MAX_STEP || result_for(op, op->last_thread) != first + step * op->last_thread)
        return false;
    set_formula(op->result, first, (int32_t)step, 0);
    return true;
}

// A line is below a bound up to some thread, or from some thread on. Being equal to it is as simple only
// where the line starts at the bound, or never meets it.
INLINE bool follow_comparison(const Operation *op)
{
    const Register *line = op->b->step == 0 ? op->a : op->b, *bound = op->b->step == 0 ? op->b : op->a;
    uint64_t sign = op->mode->sign, limit = bound->value ^ sign;
    uint64_t start = line->value ^ sign, end = linear_value(line, op->last_thread) ^ sign;
    if (bound->step != 0 || (line->step > 0) != (end > start))
        return false;
    bool meets = limit >= MIN(start, end) && limit <= MAX(start, end);
    uint32_t order = op->mode->relations & (LESS | GREATER);
    if (meets && limit != start && order != LESS && order != GREATER)
        return false;
    uint64_t first = result_for(op, 0), flip = 0;
    if (meets && result_for(op, op->last_thread) != first) {
        uint32_t nearest = (uint32_t)(MAX(limit, start) - MIN(limit, start)) / ABS(line->step);
        flip = nearest + (result_for(op, nearest) == first);
    }
    set_formula(op->result, first, 0, flip);
    return true;
}

// Gives the instruction's result as a formula, or returns false.
INLINE bool follow_formula(const Block *block, const Instruction *in, LaneFunction *function, Formula formula)
{
    Register *registers = block->registers;
    Operation op = {function,
                    &in->mode,
                    &registers[in->sources[0]],
                    &registers[in->sources[1]],
                    &registers[in->sources[2]],
                    &registers[in->results[0]],
                    block->grid->thread_count - 1};
    if (!block->overwrites || in->mode.bits < 32 || !is_linear(op.a) || !is_linear(op.b) || !is_linear(op.c))
        return false;
    switch (formula) {
    case FORMULA_COMPARISON: return follow_comparison(&op);
    case FORMULA_PRODUCT: return (op.a->step == 0 || op.b->step == 0) && follow_line(&op);
    case FORMULA_SHIFT: return op.b->step == 0 && follow_line(&op);
    default: return follow_line(&op);
    }
}
