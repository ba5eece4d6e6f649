// Too much order: lines that keep independent work in different streams from overlapping.
#pragma once

#include "judge/analysis/obstacles.h"

// A LostOverlap for each wait that would free such work if it covered only what later accesses need.
GPtrArray *overlap_find_losses(const Replay *replay);
