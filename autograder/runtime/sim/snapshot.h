// Copies host memory for the shadow. The host stands still meanwhile, so a large copy uses several threads.
#pragma once

#include "runtime/state/work.h"

// Returns the packed copy. Needs the runtime's lock.
Rows snapshot_take(Rows from);

// From any thread.
void snapshot_free(uint8_t *bytes, size_t size);
