// How much one submission may use in the sandbox, compiling included.
#pragma once

#include "sandbox/workspace_usage.h"

typedef struct {
    int seconds;
    int memory_mib;
    int processes; // threads too
    int disk_mib;
    int files;
} SandboxLimits;

// The defaults, as changed by STREAMLAB_SANDBOX_LIMITS. Returns what is wrong with that, or NULL. To
// g_free().
char *sandbox_limits_read(SandboxLimits *limits);

// The first limit that is passed, in words, or NULL. To g_free().
char *sandbox_limits_excess(const SandboxLimits *limits, const Usage *usage, const char *folder);
