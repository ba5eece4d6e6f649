// Applies a lane function to registers, for all the active threads at once.
//
// Most registers hold the same value in every thread: an argument, a block index, a loop counter. Such a
// register is one number until threads write different values to it.
#include "ptx/block.h"

enum { FEW_LANES = 4 }; // up to this many, one call for each is quicker than a whole warp

INLINE void fill_warp(uint64_t *lanes, uint64_t value)
{
    for (size_t lane = 0; lane < WARP_SIZE; lane++)
        lanes[lane] = value;
}

VECTOR_CLONES static void fill_warps(uint64_t *lanes, uint32_t warps, uint64_t value)
{
    for (EACH_BIT(warp, warps))
        fill_warp(lanes + warp * WARP_SIZE, value);
}

void ptx_spread(const Block *block, Register *reg)
{
    if (!reg->varying)
        fill_warps(reg->lanes, block->alive.warps, reg->value);
    reg->varying = true;
}

const uint64_t *ptx_source_lanes(const Block *block, uint32_t reg)
{
    const Register *from = &block->registers[reg];
    if (!from->varying)
        fill_warps(from->lanes, block->active->warps, from->value);
    return from->lanes;
}

INLINE uint64_t *result_lanes(const Block *block, uint32_t reg)
{
    Register *result = &block->registers[reg];
    if (!block->all_active && !result->varying)
        ptx_spread(block, result);
    result->varying = true;
    return result->lanes;
}

uint64_t *ptx_result_lanes(const Block *block, uint32_t reg)
{
    return result_lanes(block, reg);
}

INLINE void blend(uint64_t *lanes, const uint64_t *values, uint64_t mask)
{
    INDEPENDENT_LANES
    for (uint64_t lane = 0; lane < WARP_SIZE; lane++) {
        uint64_t chosen = -((mask >> lane) & 1);
        lanes[lane] = (values[lane] & chosen) | (lanes[lane] & ~chosen);
    }
}

VECTOR_CLONES static void set_active_lanes(const Block *block, uint64_t *lanes, uint64_t value)
{
    uint64_t values[WARP_SIZE];
    fill_warp(values, value);
    for (EACH_BIT(warp, block->active->warps))
        blend(lanes + warp * WARP_SIZE, values, block->active->lanes[warp]);
}

void ptx_set_result(const Block *block, uint32_t reg, uint64_t value)
{
    Register *result = &block->registers[reg];
    if (block->all_active) {
        result->value = value;
        result->varying = false;
    } else if (result->varying || result->value != value) {
        set_active_lanes(block, result_lanes(block, reg), value);
    }
}

VECTOR_CLONES static bool select_threads(Threads *selected, const Threads *threads,
                                         const uint64_t *predicates, uint32_t flip)
{
    uint32_t left_out = 0, warps = 0;
    memset(selected->lanes, 0, sizeof selected->lanes);
    for (EACH_BIT(warp, threads->warps)) {
        uint64_t holds = 0;
        for (uint64_t lane = 0; lane < WARP_SIZE; lane++)
            holds |= (predicates[(size_t)warp * WARP_SIZE + lane] & 1) << lane;
        uint32_t lanes = threads->lanes[warp] & (holds ^ flip);
        selected->lanes[warp] = lanes;
        warps |= (uint32_t)(lanes != 0) << warp;
        left_out |= lanes ^ threads->lanes[warp];
    }
    selected->warps = warps;
    return left_out == 0;
}

bool ptx_select(Threads *selected, const Threads *threads, const Register *predicate, bool negated)
{
    return select_threads(selected, threads, predicate->lanes, negated ? UINT32_MAX : 0);
}

static void compute_each(const Block *block, const Instruction *in)
{
    Register from[MAX_INPUTS]; // copies, as the result may be one of them
    for (size_t i = 0; i < MAX_INPUTS; i++)
        from[i] = block->registers[in->sources[i]];
    uint64_t *results = result_lanes(block, in->results[0]);
    LaneFunction *function = in->mode.opcode->lane;
    for (EACH_BIT(warp, block->active->warps)) {
        for (EACH_BIT(lane, block->active->lanes[warp])) {
            uint32_t thread = warp * WARP_SIZE + lane;
            Inputs x = {&in->mode, value_of(&from[0], thread), value_of(&from[1], thread),
                        value_of(&from[2], thread), value_of(&from[3], thread)};
            results[thread] = function(&x);
        }
    }
}

// The warps in which every living thread is active. Their results need no masking.
INLINE uint32_t whole_warps(const Block *block)
{
    if (block->all_active)
        return block->active->warps;
    uint32_t whole = 0;
    for (EACH_BIT(warp, block->active->warps))
        whole |= (uint32_t)(block->active->lanes[warp] == block->alive.lanes[warp]) << warp;
    return whole;
}

VECTOR_CLONES static void compute_warps(const Block *block, const Instruction *in)
{
    enum { SOURCES = 3 };
    _Alignas(64) uint64_t repeated[SOURCES][WARP_SIZE], partial[WARP_SIZE];
    Column columns[SOURCES];
    for (size_t i = 0; i < SOURCES; i++) {
        const Register *reg = &block->registers[in->sources[i]];
        columns[i] = reg->varying ? (Column){reg->lanes, WARP_SIZE} : (Column){repeated[i], 0};
        if (!reg->varying && i < in->source_count)
            fill_warp(repeated[i], reg->value);
    }
    uint64_t *results = result_lanes(block, in->results[0]);
    uint32_t whole = whole_warps(block);
    for (uint32_t left = block->active->warps; left != 0;) {
        size_t warp = lowest_bit(left), count = run_length(whole, warp);
        Column from[SOURCES];
        for (size_t i = 0; i < SOURCES; i++)
            from[i] = (Column){columns[i].lanes + warp * columns[i].step, columns[i].step};
        uint64_t *to = results + warp * WARP_SIZE;
        in->mode.opcode->warps(&in->mode, count > 0 ? to : partial, from, MAX(count, 1));
        if (count == 0)
            blend(to, partial, block->active->lanes[warp]);
        left &= ~low_bits(warp + MAX(count, 1));
    }
}

static bool has_few_threads(const Threads *threads)
{
    uint32_t lanes = threads->lanes[lowest_bit(threads->warps)];
    for (int i = 0; i < FEW_LANES; i++)
        lanes &= lanes - 1;
    return lanes == 0 && (threads->warps & (threads->warps - 1)) == 0;
}

void ptx_compute(Block *block, const Instruction *in)
{
    const Register *a = &block->registers[in->sources[0]], *b = &block->registers[in->sources[1]];
    const Register *c = &block->registers[in->sources[2]], *d = &block->registers[in->sources[3]];
    if (!(a->varying | b->varying | c->varying | d->varying)) {
        Inputs x = {&in->mode, a->value, b->value, c->value, d->value};
        ptx_set_result(block, in->results[0], in->mode.opcode->lane(&x));
    } else if (in->mode.opcode->warps != NULL && !has_few_threads(block->active)) {
        compute_warps(block, in);
    } else {
        compute_each(block, in);
    }
}
