// What a workspace's processes use, sampled from /proc.
//
// Time is what they compute, plus what passes while they all sleep. Waiting for a turn on a loaded machine is
// all but free.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t spent_us;     // since the start
    int64_t memory_bytes; // these two at the last sample
    int threads;
    GArray *processes; // as the last sample found them
} Usage;

// `groups` has the GPid of each process group. `interval_us` has passed since the last sample.
void usage_sample(Usage *usage, const GArray *groups, int64_t interval_us);
void usage_clear(Usage *usage);
