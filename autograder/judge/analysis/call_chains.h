// Compares the chains of the user's calls that led to two operations. A line in a helper says little on its
// own.
#pragma once

#include "trace/trace.h"

// The SiteIds in the chain of `op` that tell it from the chain of `other`, innermost first, each once.
GArray *call_chains_difference(const Trace *trace, const Record *op, const Record *other);

// Does the later operation stand no later in the source, so that a loop must have come round between them?
bool call_chains_wrap_round(const Trace *trace, const Record *earlier, const Record *later);
