// The simulator beside a GPU. A GPU cannot say which bytes a kernel touched, so a thread of ours repeats the
// device's work on a copy of its memory, off the host's path, only to learn that.
//
// If no kernel of the program is steered by its data, the shadow keeps none, and works out only addresses.
#pragma once

#include "runtime/state/backend.h"

// Will the shadow copy host memory that work still running on the GPU may write?
// If so, wait for all that the task follows before shadow_add().
bool shadow_needs_settled_memory(const Work *work);

// Call just before the GPU gets the work.
void shadow_add(OpId op, const Work *work);

// Waits until the shadow has caught up. Does nothing when there is none.
void shadow_drain(void);
