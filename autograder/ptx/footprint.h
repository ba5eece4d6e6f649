// Collects the bytes that a launch accesses in one way: exactly, and quickly for any pattern.
//
// Start from a zeroed Footprint, call ptx_footprint_add() for each access, then ptx_footprint_finish().
#pragma once

#include "ptx/ptx.h"

enum { OPEN_RUNS = 16, RECENT_PAGES = 4096 };

typedef struct BitmapPage BitmapPage;

typedef struct {
    Range open[OPEN_RUNS]; // still growing: an instruction usually goes on where it stopped
    RangeSet closed;       // the long runs, and the first few short ones
    GHashTable *pages;     // BitmapPage by number: a bit for each byte of the other short runs
    BitmapPage **recent;   // a cache in front of `pages`
} Footprint;

void ptx_footprint_close(Footprint *footprint, Range run);
PtxFootprint ptx_footprint_finish(Footprint *footprint, GHashTable *known);

// `site` is any number that tells the accessing instruction from its neighbours.
static inline void ptx_footprint_add(Footprint *footprint, uint32_t site, uint64_t start, uint64_t end)
{
    Range *run = &footprint->open[site % OPEN_RUNS];
    if (start <= run->end && end >= run->start) {
        run->start = MIN(run->start, start);
        run->end = MAX(run->end, end);
    } else {
        ptx_footprint_close(footprint, *run);
        *run = (Range){start, end};
    }
}
