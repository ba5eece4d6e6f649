// Lab 1's cases, buffers and references. scenarios.c and suite.c both read them.
#pragma once

#include "arrays_reference.h"
#include "lab/table.h"
#include "lab1.h"
#include "saxpy_reference.h"

struct Case {
    int n;
};

// With 1 or 3 elements, some workers have none.
static const Case SIZES[] = {{1000}, {1}, {3}, {4099}};

static const char HOST_WORK[] = "do_host_work"; // the note of each call

// Inputs are hundredths from 1 to 10. None is near zero, so a missing term always shows.
enum { LOW = 100, HIGH = 1000, DIVISOR = 100 };

static const Buffer X = {"x", PLACE_PAGEABLE, .random = {LOW, HIGH, DIVISOR}};
static const Buffer Y = {"y", PLACE_PAGEABLE, .random = {LOW, HIGH, DIVISOR}};
static const Buffer SMOOTH_Y = {"y", PLACE_PAGEABLE};
static const Buffer H_X = {"h_x", PLACE_PINNED, .random = {LOW, HIGH, DIVISOR}};
static const Buffer H_Y = {"h_y", PLACE_PINNED, .random = {LOW, HIGH, DIVISOR}};
static const Buffer D_X = {"d_x"}, D_Y = {"d_y"};
static const Buffer FACTOR = {"a", PLACE_NOTE, .random = {.low = 4, .high = 20, .divisor = 2}, .count = 1};
static const Buffer D_OTHER = {"d_other", .count = 1024}; // for work that shares nothing with the student's

static size_t about_half(const Case *at)
{
    return at->n / 2 + 1;
}

typedef struct {
    Buffer h_x, h_y, d_x, d_y;
} JobBuffers;

static const JobBuffers LEFT = {
    {"left.h_x", PLACE_PINNED, .random = {-1, 1}}, {"left.h_y", PLACE_PINNED}, {"left.d_x"}, {"left.d_y"}};
static const JobBuffers RIGHT = {{"right.h_x", PLACE_PINNED, .random = {-1, 1}, .length = about_half},
                                 {"right.h_y", PLACE_PINNED, .length = about_half},
                                 {"right.d_x", .length = about_half},
                                 {"right.d_y", .length = about_half}};

static void ax_plus_y(Operands x)
{
    saxpy_reference(x.in[0], scale_reference(x.in[1], x.out, x.n, 1.0F), x.n, *(const float *)x.in[2]);
}

static void polynomial(Operands x)
{
    saxpy_reference(x.in[0], x.out, x.n, 2.0F);
    saxpy_reference(square_reference(x.in[0], x.spare[0], x.n), x.out, x.n, 3.0F);
}

static void smoothed(Operands x)
{
    smooth_reference(x.in[0], x.out, x.n);
}

static const Exercise ROUND_TRIP = {"A round trip", CASES(SIZES),
                                    .outputs = {{&Y, ax_plus_y, {&X, &Y, &FACTOR}}}};
static const Exercise MEANWHILE = {"Work while the device works", CASES(SIZES),
                                   .outputs = {{&H_Y, ax_plus_y, {&H_X, &H_Y, &FACTOR}}}};
static const Exercise TWO_JOBS = {
    "Find the stray calls", CASES(SIZES),
    .outputs = {{&LEFT.h_y, polynomial, {&LEFT.h_x}}, {&RIGHT.h_y, polynomial, {&RIGHT.h_x}}}};
static const Exercise LIBRARY = {"Keep clear of a library", CASES(SIZES),
                                 .outputs = {{&SMOOTH_Y, smoothed, {&X}}}};
static const Exercise IN_THREADS = {"A stream for each thread", CASES(SIZES),
                                    .outputs = {{&H_Y, ax_plus_y, {&H_X, &H_Y, &FACTOR}}}};
