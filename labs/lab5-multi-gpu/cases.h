// What scenarios.c tells suite.c about a scenario.
#pragma once

#include "lab5.h"

#include <stdbool.h>

// Noted as "case" in exercises 2, 3 and 5.
typedef struct {
    int n, devices;
    bool peer_access;
} ArrayCase;

// Noted as "case" in exercise 4.
typedef struct {
    int slabs, width, steps;
    bool peer_access;
    int rows[MOST_SLABS], device[MOST_SLABS];
} GridCase;

static inline const char *part_name(int device)
{
    static const char *const names[MOST_DEVICES] = {"d_part[0]", "d_part[1]", "d_part[2]", "d_part[3]"};
    return names[device % MOST_DEVICES];
}

static inline const char *grid_name(int slab, int buffer)
{
    static const char *const names[2 * MOST_SLABS] = {
        "slabs[0].d_grid[0]", "slabs[0].d_grid[1]", "slabs[1].d_grid[0]", "slabs[1].d_grid[1]",
        "slabs[2].d_grid[0]", "slabs[2].d_grid[1]", "slabs[3].d_grid[0]", "slabs[3].d_grid[1]"};
    return names[2 * (slab % MOST_SLABS) + buffer];
}

// Without the two rims.
static inline int total_rows(const GridCase *grid)
{
    int rows = 0;
    for (int k = 0; k < grid->slabs; k++)
        rows += grid->rows[k];
    return rows;
}
