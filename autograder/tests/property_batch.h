// Asks `streamlab check` about many random programs at once, by writing them into one file.
#pragma once

#include "tests/property_oracle.h"

typedef struct {
    guint32 seed;
    Program program;
    Verdict reported;    // the two lines that each finding is about
    StepPairs listed;    // any two lines of one finding, which also lists the pairs that share its cause
    char *stray_finding; // the text of one that is no pair of this program's steps, or NULL
} Trial;

// A Trial for each seed from the first, as many as fit one run and at most `max_count`. Fails the test if the
// kit gives no verdict.
GArray *batch_check(guint32 first_seed, guint max_count);
