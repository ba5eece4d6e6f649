// Too little order: races, uses after free, and programs that only an unpromised wait keeps safe.
#pragma once

#include "judge/explain/words.h"

// Two conflicting accesses, in the order in which the program asked for them.
typedef struct {
    const Access *first;
    const Access *second;
} Hazard;

// The kind of finding that a conflict is, or FINDING_KIND_COUNT if it is safe.
FindingKind hazard_kind(const Replay *replay, const Access *earlier, const Access *later);

// Adds one finding for each cause. `blamed_waits` gets the SiteId of each empty wait that is named as one.
void hazards_report(Words *words, GPtrArray *findings, GHashTable *blamed_waits);
