// Runs a plan's stages, with the outcome and the messages that nvcc would have given.
#pragma once

#include "toolchain/compiler/plan.h"

// Returns an exit status: 0, one of trace/protocol.h's, or 1 for any other failure. `preludes` is a folder
// for prelude_use(). The messages go to standard error. A side that is no longer needed is left running, for
// the caller's process group to end.
int stages_run(const Plan *plan, const char *preludes);

// Runs one command in the plan's environment, with our standard error. Did it succeed?
bool stages_run_command(const Plan *plan, const char *command);
