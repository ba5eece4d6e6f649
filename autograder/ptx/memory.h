// Turns a thread's address into real bytes, checks it, and notes the access in the launch's footprints.
#pragma once

#include "ptx/block.h"

// Where some addresses are. In local memory, thread t's copy is t * thread_stride further on.
typedef struct {
    uint8_t *bytes; // NULL unless they are all in one allocation, and may be accessed
    size_t thread_stride;
    Space space;
} Span;

Span ptx_locate(Block *block, Space space, uint64_t address, uint64_t size, Access access);

// One thread's access, which must be aligned to its size. Returns NULL after a stray access to global
// memory, and after any other mistake, which stops the launch.
uint8_t *ptx_access(Block *block, uint32_t thread, Space space, uint64_t address, uint64_t size,
                    Access access);

INLINE void note_access(Block *block, Access access, uint64_t start, uint64_t end)
{
    ptx_footprint_add(&block->grid->footprints[access], block->current->rank, start, end);
}

#define READ_AS(type, bytes)                                                                                 \
    ({                                                                                                       \
        type value_;                                                                                         \
        memcpy(&value_, bytes, sizeof value_);                                                               \
        value_;                                                                                              \
    })

// Both the GPU and the CPUs that CUDA runs on are little-endian.
INLINE uint64_t read_value(const uint8_t *bytes, size_t size)
{
    switch (size) {
    case 1: return *bytes;
    case 2: return READ_AS(uint16_t, bytes);
    case 4: return READ_AS(uint32_t, bytes);
    default: return READ_AS(uint64_t, bytes);
    }
}

INLINE void write_value(uint8_t *bytes, size_t size, uint64_t value)
{
    uint16_t half = value;
    uint32_t word = value;
    switch (size) {
    case 1: *bytes = value; break;
    case 2: memcpy(bytes, &half, sizeof half); break;
    case 4: memcpy(bytes, &word, sizeof word); break;
    default: memcpy(bytes, &value, sizeof value);
    }
}
