// A second opinion on a program's hazards, by brute force: an adjacency matrix, its transitive closure, and a
// byte-by-byte comparison of all pairs of accesses. It shares no code with the kit, and must stay that way.
#pragma once

#include "tests/property_program.h"

typedef enum { HAZARD_RACE, HAZARD_USE_AFTER_FREE, HAZARD_UNPROMISED_WAIT, HAZARD_KIND_COUNT } HazardKind;

// Which pairs of steps are a hazard of each kind, the lower step first. A node of the graph goes by the step
// that captured it.
typedef struct {
    bool between[HAZARD_KIND_COUNT][MAX_STEPS][MAX_STEPS];
    int counts[HAZARD_KIND_COUNT];
} Verdict;

// Symmetric.
typedef struct {
    bool has[MAX_STEPS][MAX_STEPS];
} StepPairs;

int verdict_total(const Verdict *verdict);

Verdict oracle_judge(const Program *program);

// The hazards that remain once the conflicting operations of each pair in `mended` are put in order.
Verdict oracle_judge_mended(const Program *program, const StepPairs *mended);
