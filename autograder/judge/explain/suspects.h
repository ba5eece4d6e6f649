// Which operations to hold back in a rerun, so that a race does its damage.
#pragma once

#include "judge/explain/words.h"

typedef struct {
    char *hold; // in HOLD_FORMAT
    char *text; // "`scale` at line 43"
} Suspect;

// The likeliest first. Empty if no operation takes part that could be held.
GPtrArray *suspects_of(Words *words, const Finding *race);
