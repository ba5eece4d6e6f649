// Gathers a thread's loads and stores into byte ranges for each line, and writes them out whenever the
// thread's place in the order changes.
#pragma once

#include "runtime/host/thread.h"

void accesses_start_run(HostThread *thread, AccessRun *run, const void *return_address, Range range,
                        AccessMode mode);

// The hot path: in a loop over an array, one comparison and one store.
static inline void accesses_note(const void *return_address, const volatile void *address, size_t size,
                                 AccessMode mode)
{
    HostThread *thread = host_active;
    if (thread == NULL)
        return;
    uintptr_t key = (uintptr_t)return_address * ACCESS_MODE_COUNT + mode, start = (uintptr_t)address;
    AccessRun *run =
        &thread->runs[((uintptr_t)return_address + mode + (uintptr_t)thread->context * 613) % RUN_SLOTS];
    if (run->key != key || run->context != thread->context || start < run->range.start ||
        start > run->range.end)
        accesses_start_run(thread, run, return_address, (Range){start, start + size}, mode);
    else if (start + size > run->range.end)
        run->range.end = start + size;
}

void accesses_add(HostThread *thread, SiteId site, Range range, AccessMode mode);
void accesses_flush(HostThread *thread);

// Writes one access at once, after all that the thread has gathered.
void accesses_write_now(HostThread *thread, SiteId site, const RangeSet *bytes, AccessMode mode);
