// Tests on the host's side of stream work: its memory, and its calls of a function that the lab supplies.
#pragma once

#include "judge/rubric/rubric.h"

// The copies between the device and host memory that is not pinned.
Ops pageable_copies(Ops ops);

// One call of a function of scenarios.c, which has made a note of it.
typedef struct {
    const void *data;
    OpId callback; // the one that made the call, or 0 for a host thread
} NotedCall;

typedef struct {
    const NotedCall *items;
    size_t count;
} NotedCalls;

// Every note of that name. Each must hold `bytes` of data.
NotedCalls noted_calls(const char *name, size_t bytes);

// Fails, and shows the chain of lines at fault, unless some call noted as `name` can overlap `op`.
void expect_call_beside(const char *name, OpId op);
