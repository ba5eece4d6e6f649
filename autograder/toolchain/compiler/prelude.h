// Every CUDA file's host code opens with the same 25,000 lines, from cuda_runtime.h. `make` precompiles that
// prelude, which halves g++'s time.
//
// A prelude is preprocessed text, and is named by its checksum. So it serves only a file that opens with
// exactly that text, and cannot go stale. g++ itself refuses a precompiled header from another compiler or
// with other options, and then reads the text. Compiling only ever reads the folder.
#pragma once

#include "toolchain/compiler/plan.h"

// Both need the plan's host code to be there. They return a shell command to g_free(), or NULL.

// The command compiles the host code on top of one of the folder's preludes.
char *prelude_use(const Plan *plan, const char *folder);

// Saves the prelude in the folder. The command precompiles it.
char *prelude_save(const Plan *plan, const char *folder);
