// Whether host threads make each other's work wait. The answer does not depend on how they were scheduled.
#pragma once

#include "judge/rubric/rubric.h"

// Finds two of `work`, from different threads, of which the second starts only once the first is done.
// A lock that is held only for the host's own data does not count: who takes it first is luck.
bool find_turns(Ops work, OpId *first, OpId *second);
