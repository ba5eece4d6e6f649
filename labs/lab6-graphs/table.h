// Lab 6's cases, buffers and references. scenarios.c and suite.c both read them.
#pragma once

#include "arrays_reference.h"
#include "lab/table.h"
#include "lab6.h"

struct Case {
    int n, repeats; // the rounds of exercise 2, or the rows of exercise 4
};

static const Case SIZES[] = {{1000}, {1}, {4096}};
static const Case REPLAYS[] = {{1000, 3}, {1, 2}, {512, 1}, {301, 6}};

static size_t row_count(const Case *at)
{
    return at->repeats;
}

static size_t all_rows(const Case *at)
{
    return at->repeats * at->n;
}

static const Buffer H_IN = {"h_in", PLACE_PINNED, .random = {-1, 1}};
static const Buffer H_OUT = {"h_out", PLACE_PINNED}, H_SIDE = {"h_side", PLACE_PINNED};
static const Buffer D_IN = {"d_in"}, D_OUT = {"d_out"}, D_DATA = {"d_data"}, D_SPARE = {"d_spare"};
static const Buffer D_A = {"d_a"}, D_B = {"d_b"}, D_C = {"d_c"}, D_X = {"d_x"}, D_Y = {"d_y"}, D_Z = {"d_z"};
static const Buffer D_LEFT = {"d_left"}, D_RIGHT = {"d_right"};
static const Buffer FACTORS = {"factors", PLACE_PINNED, .random = {-1, 1}, .length = row_count};
static const Buffer D_ROWS = {"d_out", .length = all_rows};
static const Buffer HAS_GRAPH = {"has graph", PLACE_NOTE, ELEMENT_INT, .count = 1};

// The caller launches a student's graph twice.
static const Buffer SECOND_IN = {"the second input", PLACE_PINNED, .random = {-1, 1}};
static const Buffer SECOND_D_OUT = {"the second launch's d_out", PLACE_NOTE};
static const Buffer SECOND_H_OUT = {"the second launch's h_out", PLACE_NOTE};
static const Buffer SECOND_H_SIDE = {"the second launch's h_side", PLACE_NOTE};

static void diffused(Operands x)
{
    for (int pair = 0; pair < x.at->repeats * PAIRS_PER_ROUND; pair++)
        smooth_reference(smooth_reference(pair == 0 ? x.in[0] : x.out, x.spare[0], x.n), x.out, x.n);
}

static void join_branches(Operands x, float factor, float *out)
{
    add3_reference(scale_reference(x.in[0], x.spare[0], x.n, factor),
                   square_reference(x.in[0], x.spare[1], x.n), smooth_reference(x.in[0], x.spare[2], x.n),
                   out, x.n);
}

static void joined(Operands x)
{
    join_branches(x, 0.5F, x.out);
}

static void swept(Operands x)
{
    for (int row = 0; row < x.at->repeats; row++)
        join_branches(x, ((const float *)x.in[1])[row], (float *)x.out + row * x.n);
}

static void squared(Operands x)
{
    square_reference(x.in[0], x.out, x.n);
}

static const float *scaled(Operands x)
{
    return scale_reference(x.in[0], x.spare[0], x.n, 3.0F);
}

static void scaled_and_smoothed(Operands x)
{
    smooth_reference(scaled(x), x.out, x.n);
}

static void scaled_and_squared(Operands x)
{
    square_reference(scaled(x), x.out, x.n);
}

static const Exercise REPLAY = {"Repair a replay", CASES(REPLAYS), .outputs = {{&H_OUT, diffused, {&H_IN}}}};
static const Exercise CAPTURE = {
    "Capture a fork and join", CASES(SIZES),
    .outputs = {{&D_OUT, joined, {&H_IN}}, {&SECOND_D_OUT, joined, {&SECOND_IN}}},
    .steps = {&D_A, &D_B, &D_C}};
static const Exercise UPDATE = {"Update a graph", CASES(REPLAYS),
                                .outputs = {{&D_ROWS, swept, {&H_IN, &FACTORS}}}};
static const Exercise BY_HAND = {"Build a graph by hand", CASES(SIZES),
                                 .outputs = {{&H_OUT, scaled_and_smoothed, {&H_IN}},
                                             {&H_SIDE, squared, {&H_IN}},
                                             {&SECOND_H_OUT, scaled_and_smoothed, {&SECOND_IN}},
                                             {&SECOND_H_SIDE, squared, {&SECOND_IN}}}};
static const Exercise SCRATCH = {
    "Share scratch memory between streams", CASES(SIZES),
    .outputs = {{&D_LEFT, scaled_and_smoothed, {&H_IN}}, {&D_RIGHT, scaled_and_squared, {&H_IN}}}};
