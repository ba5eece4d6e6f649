// The cards' streams, and the events that order and time the operations in flight on them.
#pragma once

#include "gpu/driver.h"
#include "runtime/backend.h"

void timeline_open(void);

// Makes current the card that a logical device is on. Devices take the cards in turn.
void timeline_use(int device);

// Stops the program unless the call succeeded, or failed because the program's own kernel did.
void timeline_check(CUresult result);

// Makes the task's stream wait for what the task follows, and returns it. Queue the work, then
// timeline_end().
CUstream timeline_begin(const Task *task);
void timeline_end(const Task *task, CUstream stream);

uint64_t timeline_finish(OpId op);
void timeline_drain(void);
