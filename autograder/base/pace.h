// How fast an H100 is, for times that are modelled.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    PACE_SUBMIT_NS = 3400,   // the host's cost of one launch
    PACE_START_UP_NS = 2000, // the least that any work takes
};

static inline uint64_t pace_transfer_ns(uint64_t bytes, bool crosses_bus)
{
    return PACE_START_UP_NS + (uint64_t)((double)bytes / (crosses_bus ? 54.8 : 1500.0));
}
