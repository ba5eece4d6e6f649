// More about the model behind rubric.h's modelled times, for tests that must say why work is late.
#pragma once

#include "judge/rubric/rubric.h"

// The operation that was blocking this one's work queue when this one was ready to run, or 0.
OpId modelled_held_by(OpId op);

uint64_t modelled_blocks(OpId kernel); // in its grid
