// The system calls that are refused in the sandbox. They fail with an error; nothing is killed for trying.
#pragma once

#include <stdbool.h>

typedef enum {
    FILTER_TOOL,       // the compiler or the linker
    FILTER_SIMULATION, // a submission in the simulator
    FILTER_GPU,        // a submission beside NVIDIA's driver, which needs more
} FilterKind;

// For this process and all that it starts. Sets errno on failure.
bool filter_install(FilterKind kind);
