// Too little order: races, uses after free, and programs that only an unpromised wait keeps safe.
//
// Hazards of one kind between the same two lines form a group. A group is folded into another if the edge
// that mends that one would mend it too, or if one misplaced record or wait causes both.
#pragma once

#include "judge/analysis/kinds.h"
#include "judge/analysis/repairs.h"

typedef struct {
    Hazard hazard;
    Cause cause;
    Repair repair;
} Diagnosis;

typedef struct {
    Place first, second;
    bool is_cause; // or else it is mended with the cause
} RacingPair;

typedef struct HazardGroup {
    FindingKind kind;
    uint32_t exercise;
    uint64_t count;
    Diagnosis example;  // the first hazard
    Diagnosis reversed; // the first whose lines come the other way round, or zeroed
    GArray *instances;  // Hazard: the first few
    GArray *pairs;      // RacingPair: many more, and then those of the groups folded into it
    GArray *folded;     // Hazard: the example of each of those groups
    bool has_overflow;  // it also stands for the groups after the first MAX_HAZARD_GROUPS
    struct HazardGroup *folded_into;
} HazardGroup;

enum { MAX_HAZARD_GROUPS = 200 };

// A HazardGroup for each cause. `blamed_waits` gets the SiteId of each wait that a cause names.
GPtrArray *hazards_find(const Replay *replay, GHashTable *blamed_waits);
