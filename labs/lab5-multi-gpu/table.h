// Lab 5's cases, buffers and references. scenarios.c and suite.c both read them.
#pragma once

#include "arrays_reference.h"
#include "lab/table.h"
#include "lab5.h"
#include "slabs_reference.h"

#include <stdbool.h>
#include <string.h>

struct Case {
    int n; // in the array, in each device's part, or in a row of the grid
    int devices;
    bool peer_access;
    int slabs, steps, rows[MOST_SLABS], device[MOST_SLABS];
};

static const Case SPLITS[] = {{1000, 3, true}, {1, 3, true}, {2050, 4, false}, {300, 1, false}};
static const Case SUMS[] = {{1000, 3, true}, {1000, 3, false}, {300, 4, true}, {1, 2, false}, {1, 1, false}};
static const Case GRIDS[] = {
    {40, 3, true, .slabs = 3, .steps = 4, .rows = {8, 10, 9}, .device = {0, 1, 2}},
    {33, 2, false, .slabs = 2, .steps = 3, .rows = {12, 8}, .device = {1, 0}},
    {5, 4, false, .slabs = 4, .steps = 5, .rows = {2, 1, 3, 1}, .device = {3, 1, 1, 0}},
    {1, 1, true, .slabs = 1, .steps = 1, .rows = {1}, .device = {0}},
};

static size_t one_share(const Case *at)
{
    return (at->n + at->devices - 1) / at->devices;
}

static size_t all_parts(const Case *at)
{
    return at->devices * at->n;
}

// Without the two rims.
static size_t inner_cells(const Case *at)
{
    size_t rows = 0;
    for (int k = 0; k < at->slabs; k++)
        rows += at->rows[k];
    return rows * at->n;
}

static size_t all_cells(const Case *at)
{
    return inner_cells(at) + 2 * at->n;
}

static const Buffer H_IN = {"h_in", PLACE_PINNED, .random = {-1, 1}}, H_OUT = {"h_out", PLACE_PINNED};
static const Buffer D_SHARE[MOST_DEVICES] = {{"d_share[0]", .length = one_share},
                                             {"d_share[1]", .length = one_share},
                                             {"d_share[2]", .length = one_share},
                                             {"d_share[3]", .length = one_share}};
static const Buffer H_PARTS = {"h_in", PLACE_PINNED, .random = {-1, 1}, .length = all_parts};
static const Buffer D_PART[MOST_DEVICES] = {{"d_part[0]"}, {"d_part[1]"}, {"d_part[2]"}, {"d_part[3]"}};
static const Buffer D_INBOX = {"d_inbox", .length = all_parts}, D_SUM = {"d_sum"};
static const Buffer H_GRID = {"h_in", PLACE_PINNED, .random = {-1, 1}, .length = all_cells};
static const Buffer H_HEAT = {"h_out", PLACE_PINNED, .length = inner_cells};
static const Buffer IN = {"in", PLACE_PAGEABLE, .random = {.low = 1, .high = 1000, .divisor = 100}};
static const Buffer OUT = {"out", PLACE_PAGEABLE};

// Each slab has a size of its own, which the scenario works out from its rows.
static const Buffer D_GRID[MOST_SLABS][2] = {{{"slabs[0].d_grid[0]"}, {"slabs[0].d_grid[1]"}},
                                             {{"slabs[1].d_grid[0]"}, {"slabs[1].d_grid[1]"}},
                                             {{"slabs[2].d_grid[0]"}, {"slabs[2].d_grid[1]"}},
                                             {{"slabs[3].d_grid[0]"}, {"slabs[3].d_grid[1]"}}};

static void squared(Operands x)
{
    square_reference(x.in[0], x.out, x.n);
}

static void summed(Operands x)
{
    for (int d = 0; d < x.at->devices; d++)
        add_part_reference((const float *)x.in[0] + d * x.at->n, x.out, x.at->n);
}

static void relaxed(Operands x)
{
    size_t width = x.at->n, cells = inner_cells(x.at);
    for (int b = 0; b < 2; b++)
        memcpy(x.spare[b], x.in[0], x.n * sizeof(float));
    for (int step = 0; step < x.at->steps; step++)
        relax_rows_reference(x.spare[step % 2], x.spare[1 - step % 2], width, 1, cells / width);
    memcpy(x.out, (float *)x.spare[x.at->steps % 2] + width, cells * sizeof(float));
}

static const Exercise SPLIT = {"Repair a split", CASES(SPLITS), .outputs = {{&H_OUT, squared, {&H_IN}}}};
static const Exercise SUM = {"Add up across devices", CASES(SUMS), .outputs = {{&D_SUM, summed, {&H_PARTS}}}};
static const Exercise STENCIL = {"A stencil with halos", CASES(GRIDS),
                                 .outputs = {{&H_HEAT, relaxed, {&H_GRID}}}};
static const Exercise THREADED = {"A thread for each device", CASES(SPLITS),
                                  .outputs = {{&OUT, squared, {&IN}}}};
