// Records how host threads and callbacks synchronise with each other: by locks, atomics and semaphores.
#pragma once

#include "trace/record.h"

// Notes that the program's thread releases or acquires an object. Does nothing for the kit's own calls.
void sync_note(SyncKind kind, uint64_t object, uint32_t value, const void *caller);
void sync_note_locked(SyncKind kind, uint64_t object, uint32_t value, const void *caller);
