// Which tests run, and in what order: the registered suites, as plan.txt describes them.
#pragma once

#include "tests/suites.h"

#include <glib.h>
#include <stdbool.h>

// A suite, and how it runs.
typedef struct {
    const char *name;
    void (*add_tests)(TCase *tests);
    bool is_quick, is_sanitized, runs_alone;
    GPtrArray *needs; // names of files in scripts/needs/
} Job;

typedef enum { TIER_ALL, TIER_QUICK, TIER_SLOW, TIER_SANITIZED } Tier;

// The jobs that the patterns name, or the tier's if they name none. A pattern with a leading minus takes jobs
// away. A mistake in the patterns, in $LAB or in plan.txt ends the program with a message.
GPtrArray *plan_choose(Tier tier, char **patterns);

bool job_uses_gpu(const Job *job);
