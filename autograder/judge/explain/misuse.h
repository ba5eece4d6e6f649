// Mistakes that one call makes on its own: it fails, runs out of bounds, or waits for nothing.
#pragma once

#include "judge/explain/words.h"

// Waits at the sites in `blamed_waits` are reported already, as the cause of a race.
void misuse_report(Words *words, GPtrArray *findings, GHashTable *blamed_waits);
