// Tests on data that passes through host code: a staging buffer, or a result that a callback reads.
#pragma once

#include "judge/rubric/rubric.h"

// How much the student's host code, callbacks included, reads of the data that comes from a buffer.
typedef struct {
    size_t raw_bytes;      // from the buffer itself, or from a copy of it
    size_t computed_bytes; // from what a kernel has made of it
} HostIntake;

HostIntake host_intake(const char *input);

// Fails unless what ends up in `output` has come from `input` through a kernel. Host code may carry it on the
// way. The trace cannot tell carrying from computing, so give the kernel an input that the host must not
// read, and check that with host_intake().
void expect_computed_and_carried(const char *output, const char *input);

// Fails unless host code reads something that a kernel has computed from `input`, and less than an array of
// it. `result` names that in messages: "the count".
void expect_reduced_on_device(const char *input, const char *result);
