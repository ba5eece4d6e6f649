// How long each step takes on the fixed device, when nothing stands in its way. model.h decides when it runs.
#pragma once

#include "judge/analysis/replay.h"

enum { MULTIPROCESSORS = 132 };

typedef enum { DIRECTION_UP, DIRECTION_DOWN, DIRECTION_WITHIN, DIRECTION_COUNT } Direction;

typedef struct {
    Direction direction;
    uint64_t bytes;
    bool is_pageable;
    bool joins_devices;
} Transfer;

Transfer transfer_at(const Replay *replay, NodeId copy_or_memset);
uint64_t transfer_ns(Transfer transfer, bool other_way_is_busy);

// A kernel's blocks run in waves that take equally long.
typedef struct {
    uint64_t blocks; // of a huge grid, fewer and longer ones stand for all
    uint64_t wave_ns;
    uint64_t start_up_ns; // more for the first wave
} KernelPace;

KernelPace kernel_pace(const Replay *replay, NodeId kernel, const Record *cost);

// For an operation that is no work, such as the start of a graph.
uint64_t marker_ns(const Replay *replay, OpId op);

// What a node of a host thread costs it, apart from waiting. The program's own code counts for nothing.
uint64_t host_ns(const Replay *replay, NodeId node);
