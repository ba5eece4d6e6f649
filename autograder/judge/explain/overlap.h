// Too much order: lines that keep independent work in different streams from overlapping.
#pragma once

#include "judge/explain/words.h"

// Can the two run at the same time, with the waits that drivers make counted in?
bool overlap_is_possible(const Replay *replay, NodeId a, NodeId b);

// A finding that shows the chain of lines which puts `a` before `b`. Its headline is the link most likely at
// fault: the one that `culprit` made, if that is given.
Finding *overlap_describe(Words *words, NodeId a, NodeId b, SiteId culprit, const char *message);

// Adds a note for each wait that would free such work if it covered only what later accesses need.
void overlap_report(Words *words, GPtrArray *findings);
