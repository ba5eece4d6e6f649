// Sets of bytes, as lists of address ranges.
//
// Start from a zeroed RangeSet, call ranges_add() in any order, then ranges_normalize().
// Every other function takes and returns normalised sets: sorted, with a gap between neighbours.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t start;
    uint64_t end; // one past the last byte
} Range;

typedef struct {
    Range *items;
    size_t count;
    size_t capacity; // 0 when the set borrows `items`
} RangeSet;

void ranges_add(RangeSet *set, uint64_t start, uint64_t end);
void ranges_add_all(RangeSet *set, const RangeSet *more);
void ranges_normalize(RangeSet *set);
void ranges_clear(RangeSet *set);

// A set that borrows one range.
RangeSet ranges_of(Range *range);

uint64_t ranges_bytes(const RangeSet *set);
Range ranges_bounds(const RangeSet *set);
bool ranges_equal(const RangeSet *a, const RangeSet *b);
bool ranges_overlap(const RangeSet *a, const RangeSet *b);
bool ranges_touch(const RangeSet *set, Range range);
RangeSet ranges_intersection(const RangeSet *a, const RangeSet *b);
RangeSet ranges_difference(const RangeSet *a, const RangeSet *b);
