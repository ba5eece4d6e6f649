// Finds what lies at an address, among things whose ranges do not overlap.
//
// An item is any struct whose first member is its Range. The map is a GTree and does not own the items.
#pragma once

#include "base/ranges.h"

#include <glib.h>

GTree *range_map_new(void);
void range_map_add(GTree *map, void *item);

// Any one item that overlaps `range`, or NULL.
void *range_map_find(GTree *map, Range range);

static inline void *range_map_at(GTree *map, uint64_t address)
{
    return range_map_find(map, (Range){address, address + 1});
}
