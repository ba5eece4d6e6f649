// Runs a plan's stages, with the outcome and the messages that nvcc would have given.
#pragma once

#include "toolchain/compiler/plan.h"

typedef enum {
    STAGES_PASSED,
    STAGES_REJECTED, // a tool refused the source
    STAGES_BROKEN,   // a tool did not start, or was killed
} StagesOutcome;

// `preludes` is a folder for prelude_use(). The messages go to standard error, unless the outcome is
// STAGES_BROKEN. A side that is no longer needed is left running, for the caller's process group to end.
StagesOutcome stages_run(const Plan *plan, const char *preludes);

// Runs one command in the plan's environment, with our standard error. Did it succeed?
bool stages_run_command(const Plan *plan, const char *command);
