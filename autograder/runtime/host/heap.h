// The program's heap blocks.
//
// A freed block is kept aside for a while. Work that is still pending can then touch it without harm, and a
// later malloc gets other addresses, so that reuse never looks like a race.
#pragma once

#include "runtime/host/thread.h"

typedef struct {
    Range range;
    bool freed;
    bool in_trace;
} HeapBlock;

void heap_add(void *address, size_t size);

// The size of the live block that starts at `address`.
bool heap_size(const void *address, size_t *size);

// Notes the release and keeps the block aside. False if the program did not allocate it.
// A second free aborts, as libc would.
bool heap_free(HostThread *thread, SiteId site, void *address);

// Call once the thread's frees are in the trace. Recycles the oldest blocks if too many are kept.
void heap_quarantine(HostThread *thread);

// Finds the block around `address` and marks it as in the trace. `before` gets its state until then.
bool heap_claim(uint64_t address, HeapBlock *before);
