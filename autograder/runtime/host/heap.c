#include "runtime/host/heap.h"

#include "base/each.h"
#include "base/pages.h"
#include "base/range_map.h"
#include "runtime/host/accesses.h"

#include <stdio.h>
#include <stdlib.h>

enum { QUARANTINE_BYTES = 256 << 20, QUARANTINE_BLOCKS = 1 << 16 };

static GMutex lock;
static GTree *blocks;
static GQueue quarantine;
static size_t quarantined_bytes;

static size_t size_of(const HeapBlock *block)
{
    return block->range.end - block->range.start;
}

static HeapBlock *block_starting_at(const void *address)
{
    HeapBlock *block = blocks == NULL ? NULL : range_map_at(blocks, (uintptr_t)address);
    return block != NULL && block->range.start == (uintptr_t)address ? block : NULL;
}

void heap_add(void *address, size_t size)
{
    INSIDE_KIT;
    pages_expect_use(address, size);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (blocks == NULL)
        blocks = range_map_new();
    HeapBlock *block = g_new(HeapBlock, 1);
    *block = (HeapBlock){.range = {(uintptr_t)address, (uintptr_t)address + MAX(size, 1)}};
    // An entry in the way is a block that was freed out of our sight.
    for (HeapBlock *stale; (stale = range_map_find(blocks, block->range)) != NULL; g_free(stale))
        g_tree_remove(blocks, stale);
    range_map_add(blocks, block);
}

bool heap_size(const void *address, size_t *size)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    const HeapBlock *block = block_starting_at(address);
    if (block != NULL)
        *size = size_of(block);
    return block != NULL;
}

bool heap_free(HostThread *thread, SiteId site, void *address)
{
    INSIDE_KIT;
    g_mutex_lock(&lock);
    HeapBlock *block = block_starting_at(address);
    bool was_freed = block != NULL && block->freed;
    if (block != NULL)
        block->freed = true;
    g_mutex_unlock(&lock);
    if (block == NULL)
        return false;
    if (was_freed) {
        fputs("free(): this memory was already freed\n", stderr);
        abort();
    }
    accesses_add(thread, site, block->range, ACCESS_FREE);
    g_ptr_array_add(thread->freed_blocks, block);
    thread->freed_bytes += size_of(block);
    if (thread->freed_bytes > QUARANTINE_BYTES / 4 || thread->freed_blocks->len > QUARANTINE_BLOCKS / 4)
        accesses_flush(thread);
    return true;
}

// Takes the older half out, once the quarantine is full. The newest block always stays.
static GPtrArray *take_oldest(void)
{
    GPtrArray *oldest = g_ptr_array_new_with_free_func(g_free);
    if (quarantined_bytes <= QUARANTINE_BYTES && quarantine.length <= QUARANTINE_BLOCKS)
        return oldest;
    while (quarantine.length > 1 &&
           (quarantined_bytes > QUARANTINE_BYTES / 2 || quarantine.length > QUARANTINE_BLOCKS / 2)) {
        HeapBlock *block = g_queue_pop_head(&quarantine);
        quarantined_bytes -= size_of(block);
        g_tree_remove(blocks, block);
        g_ptr_array_add(oldest, block);
    }
    return oldest;
}

void heap_quarantine(HostThread *thread)
{
    if (thread->freed_blocks->len == 0)
        return;
    g_mutex_lock(&lock);
    FOR_EACH_POINTER (HeapBlock, block, thread->freed_blocks)
        g_queue_push_tail(&quarantine, block);
    quarantined_bytes += thread->freed_bytes;
    g_autoptr(GPtrArray) oldest = take_oldest();
    g_mutex_unlock(&lock);
    g_ptr_array_set_size(thread->freed_blocks, 0);
    thread->freed_bytes = 0;

    RangeSet recycled = {0};
    FOR_EACH_POINTER (const HeapBlock, block, oldest)
        ranges_add(&recycled, block->range.start, block->range.end);
    ranges_normalize(&recycled);
    accesses_write_now(thread, 0, &recycled, ACCESS_RECYCLE);
    ranges_clear(&recycled);
    FOR_EACH_POINTER (const HeapBlock, block, oldest)
        free((void *)block->range.start);
}

bool heap_claim(uint64_t address, HeapBlock *before)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    HeapBlock *block = blocks == NULL ? NULL : range_map_at(blocks, address);
    if (block != NULL) {
        *before = *block;
        block->in_trace = true;
    }
    return block != NULL;
}
