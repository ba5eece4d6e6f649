// Lab 0's cases, buffers and references. scenarios.c and suite.c both read them.
#pragma once

#include "arrays_reference.h"
#include "lab/table.h"
#include "lab0.h"

struct Case {
    int n;
};

static const Case SIZES[] = {{.n = 1000}, {.n = 1}, {.n = 4096}};

static const Buffer H_IN = {.name = "h_in", .place = PLACE_PINNED, .random = {.low = -1, .high = 1}};
static const Buffer H_OUT = {.name = "h_out", .place = PLACE_PINNED};
static const Buffer D_DATA = {.name = "d_data"}, D_IN = {.name = "d_in"};
static const Buffer D_LOUD = {.name = "d_loud"}, D_SOFT = {.name = "d_soft"};

static void amplified(Operands x)
{
    scale_reference(x.in[0], x.out, x.n, GAIN);
}

static void smoothed(Operands x)
{
    smooth_reference(x.in[0], x.out, x.n);
}

static const Exercise ROUND_TRIP = {
    .title = "Queue a round trip",
    .cases = CASES(SIZES),
    .outputs = {{.buffer = &H_OUT, .reference = amplified, .from = {&H_IN}}},
};

static const Exercise TWO_FILTERS = {
    .title = "Two filters at once",
    .cases = CASES(SIZES),
    .outputs = {{.buffer = &D_LOUD, .reference = amplified, .from = {&H_IN}},
                {.buffer = &D_SOFT, .reference = smoothed, .from = {&H_IN}}},
};
