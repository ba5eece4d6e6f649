// Finds allocations through a small cache, and reports what goes wrong with an access.
#include "ptx/memory.h"

static bool contains(Range range, uint64_t address, uint64_t size)
{
    return address >= range.start && address < range.end && size <= range.end - address;
}

static uint8_t *find_global(Grid *grid, uint64_t address, uint64_t size)
{
    for (uint32_t i = 0; i < MIN(grid->regions_found, CACHED_REGIONS); i++)
        if (contains(grid->regions[i].range, address, size))
            return grid->regions[i].bytes + (address - grid->regions[i].range.start);
    PtxRegion region;
    if (!grid->launch->find_region(grid->launch->context, address, &region) ||
        !contains(region.range, address, size))
        return NULL;
    grid->regions[grid->regions_found++ % CACHED_REGIONS] = region;
    return region.bytes + (address - region.range.start);
}

Span ptx_locate(Block *block, Space space, uint64_t address, uint64_t size, Access access)
{
    Grid *grid = block->grid;
    if (space == SPACE_GENERIC) {
        space = space_of(address);
        address -= window_of(space);
    }
    Span span = {.space = space};
    if (space == SPACE_GLOBAL) {
        span.bytes = find_global(grid, address, size);
    } else if (space == SPACE_SHARED) {
        address = (uint32_t)address; // a 32-bit register plus an offset wraps round
        span.bytes = contains(grid->shared_range, address, size) ? block->shared + address : NULL;
    } else if (space == SPACE_LOCAL) {
        span.bytes = contains((Range){0, block->local_bytes}, address, size) ? block->local + address : NULL;
        span.thread_stride = block->local_bytes;
    } else if (access == ACCESS_READ &&
               contains((Range){0, grid->kernel->kernel.argument_bytes}, address, size)) {
        span.bytes = (uint8_t *)grid->launch->arguments + address;
    }
    return span;
}

static void note_stray(Block *block, uint32_t thread, uint64_t address, uint64_t size, Access access)
{
    Grid *grid = block->grid;
    PtxStrays *strays = &grid->result.strays;
    Range range = {address, address + MIN(size, UINT64_MAX - address)};
    if (strays->count == 0)
        strays->bounds = range;
    if (strays->count == 0 || block->number < grid->first_stray_block) {
        grid->first_stray_block = block->number;
        strays->first = range;
        strays->first_writes = access != ACCESS_READ;
        strays->place = ptx_place(block, thread);
    }
    strays->count++;
    strays->bounds = (Range){MIN(strays->bounds.start, range.start), MAX(strays->bounds.end, range.end)};
}

uint8_t *ptx_access(Block *block, uint32_t thread, Space space, uint64_t address, uint64_t size,
                    Access access)
{
    static const char *const space_names[] = {[SPACE_GLOBAL] = "global",
                                              [SPACE_SHARED] = "shared",
                                              [SPACE_LOCAL] = "local",
                                              [SPACE_ARGUMENTS] = "parameter"};
    if (has_stopped(block))
        return NULL;
    const char *verb = access == ACCESS_READ ? "read" : "write";
    Span span = ptx_locate(block, space, address, size, access);
    if ((address & (size - 1)) != 0) {
        ptx_stop(block, PTX_MISALIGNED, thread, "a %s of %d bytes in %s memory is not aligned to its size",
                 verb, (int)size, space_names[span.space]);
    } else if (span.bytes != NULL) {
        if (span.space == SPACE_GLOBAL)
            note_access(block, access, address, address + size);
        return span.bytes + thread * span.thread_stride;
    } else if (span.space == SPACE_GLOBAL) {
        note_stray(block, thread, address, size, access);
    } else {
        ptx_stop(block, PTX_BAD_ADDRESS, thread, "a %s of %d bytes is outside %s memory", verb, (int)size,
                 space_names[span.space]);
    }
    return NULL;
}
