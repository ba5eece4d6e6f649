// Which operations to hold back in a rerun, so that a race does its damage.
#pragma once

#include "judge/analysis/hazards.h"

enum { MAX_SUSPECTS = 5, EVERY_ONE = 0 };

typedef struct {
    OpId op;
    uint32_t nth; // from 1, among the operations of its line in its scenario; or EVERY_ONE of them
} Suspect;

// For a race's RacingPairs, the likeliest first. Empty if no operation takes part that could be held.
GArray *suspects_of(const Replay *replay, const GArray *pairs);
