// When each operation of a scenario would run on the fixed device. It is a pure function of the trace, so it
// is the same on every machine, with a GPU or without.
//
// A stream feeds one of 8 work queues, which pass work on strictly in order. Kernels then share 132
// multiprocessors block by block, the most urgent first. Copies in each direction, and callbacks, take turns.
#pragma once

#include "analysis/replay.h"

typedef struct {
    uint64_t start_ns;
    uint64_t end_ns;
} Interval;

// By OpId, to g_free(). Zero outside the scenario.
Interval *model_times(const Replay *replay, const Scenario *scenario);
