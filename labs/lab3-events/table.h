// Lab 3's cases, buffers and references. scenarios.c and suite.c both read them.
#pragma once

#include "arrays_reference.h"
#include "lab/table.h"
#include "lab3.h"

struct Case {
    int n, chunk;
};

static const Case SIZES[] = {{1000}, {1}, {4096}};
static const Case CHUNKED[] = {{1000, 256}, {1, 256}, {512, 256}, {2101, 300}, {36, 4}};

static const char HOST_WORK[] = "do_host_work"; // the note of each call

static size_t one_chunk(const Case *at)
{
    return at->chunk;
}

static const Buffer H_IN = {"h_in", PLACE_PINNED, .random = {-1, 1}}, H_OUT = {"h_out", PLACE_PINNED};
static const Buffer D_IN = {"d_in"}, D_OUT = {"d_out"}, D_DATA = {"d_data"};
static const Buffer D_MID = {"d_mid"}, D_SIDE = {"d_side"}, D_A = {"d_a"}, D_B = {"d_b"}, D_C = {"d_c"};
static const Buffer D_INS[2] = {{"d_in[0]", .length = one_chunk}, {"d_in[1]", .length = one_chunk}};
static const Buffer D_OUTS[2] = {{"d_out[0]", .length = one_chunk}, {"d_out[1]", .length = one_chunk}};
static const Buffer MILLISECONDS = {"milliseconds", PLACE_NOTE, .count = 1};

// For the caller's work before and after the call, which shares nothing with the student's.
static const Buffer D_EARLIER = {"d_earlier", .count = 1024}, D_LATER = {"d_later", .count = 1024};

static void squared(Operands x)
{
    square_reference(x.in[0], x.out, x.n);
}

static void scaled_and_squared(Operands x)
{
    square_reference(scale_reference(x.in[0], x.out, x.n, 2.0F), x.out, x.n);
}

static void scaled_and_smoothed(Operands x)
{
    smooth_reference(scale_reference(x.in[0], x.spare[0], x.n, 3.0F), x.out, x.n);
}

static void joined(Operands x)
{
    add3_reference(scale_reference(x.in[0], x.spare[0], x.n, 0.5F),
                   square_reference(x.in[0], x.spare[1], x.n), smooth_reference(x.in[0], x.spare[2], x.n),
                   x.out, x.n);
}

static const Exercise TIMING = {"Time a region", CASES(SIZES),
                                .outputs = {{&H_OUT, scaled_and_squared, {&H_IN}}}};
static const Exercise REPAIR = {
    "Repair a producer and consumer", CASES(SIZES),
    .outputs = {{&D_OUT, scaled_and_smoothed, {&H_IN}}, {&D_SIDE, squared, {&H_IN}}},
    .steps = {&D_MID, &D_SIDE}};
static const Exercise FORK = {"Fork and join", CASES(SIZES), .outputs = {{&D_OUT, joined, {&H_IN}}},
                              .steps = {&D_A, &D_B, &D_C}};
static const Exercise PIPELINE = {"A double-buffered pipeline", CASES(CHUNKED),
                                  .outputs = {{&H_OUT, squared, {&H_IN}}}};
