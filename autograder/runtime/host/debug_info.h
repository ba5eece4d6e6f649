// What the program's file says about itself, as libdw reads it: its lines and its global variables.
//
// Places are offsets from the address at which the program is loaded.
#pragma once

#include "base/ranges.h"

#include <glib.h>

typedef struct {
    const char *file;
    uint32_t line;
} SourceLine;

typedef struct {
    Range range;
    const char *name;
} Global;

// Returns NULL, or why the file cannot be read.
const char *debug_info_open(const char *path);

// The SourceLines of an instruction: each call that it was inlined into, outermost first, and then its own.
// For one thread at a time.
GArray *debug_info_lines(uint64_t offset);

const Global *debug_info_global(uint64_t offset); // or NULL
