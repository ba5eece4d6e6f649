// When each operation of a scenario would run on the fixed device. It is a pure function of the trace, so it
// is the same on every machine, with a GPU or without.
//
// A created stream, once it has work, feeds one of its device's 8 work queues, which pass work on strictly in
// order. A record that takes the time has a place there too; other records, and waits, have none. At most 128
// kernels then share 132 multiprocessors block by block, the most urgent first. Copies in each direction, and
// callbacks, take turns.
//
// It is simpler than a card. Every block of a kernel takes as long as the slowest, however full the
// multiprocessor is. A block of which n fit takes 1/n of a multiprocessor, whichever resource sets n.
#pragma once

#include "judge/analysis/replay.h"

typedef struct {
    uint64_t start_ns;
    uint64_t end_ns;
    OpId held_by; // what blocked its work queue when it was ready, or 0
} Interval;

enum { MODEL_WORK_QUEUES = 8 };

typedef struct {
    NodeId first;
    NodeId end; // one past the last node
    bool issuing_is_free;
    uint64_t *node_ends; // optional: takes the time at which each node ends, from `first`
} ModelRequest;

// By OpId, to g_free(). Zero outside the request, or the scenario.
Interval *model_run(const Replay *replay, ModelRequest request);
Interval *model_times(const Replay *replay, const Scenario *scenario);
