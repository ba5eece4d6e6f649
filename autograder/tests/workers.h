// Runs jobs side by side, each in a process of its own, and prints each one's output whole when it ends.
#pragma once

#include "tests/plan.h"

typedef struct {
    int passed, failed, skipped;
} Tally;

// Jobs start in their order, as far as the cores and the GPU allow. Those that run alone come last.
Tally workers_run(const GPtrArray *jobs);

// A core that no job has, for a test with many items to check. False if there is none now.
bool workers_borrow_core(void);
void workers_return_core(void);
