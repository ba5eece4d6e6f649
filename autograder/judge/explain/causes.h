// Says why nothing orders the two sides of a hazard, and what kind of repair it needs.
#pragma once

#include "judge/explain/hazards.h"

typedef struct {
    const char *why;
    const char *repair;
    SiteId mention;   // the wait that was meant to give the order, or 0
    uint32_t culprit; // a line or an event: hazards with the same one have the same cause; or 0
} Cause;

Cause cause_of(Words *words, FindingKind kind, Hazard hazard);
