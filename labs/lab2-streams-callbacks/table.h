// Lab 2's cases, buffers and references. scenarios.c and suite.c both read them.
#pragma once

#include "lab/table.h"
#include "lab2.h"
#include "recode_reference.h"

struct Case {
    int n, chunk, streams;
};

enum { MOST_STREAMS = 4 };
enum { CODES = 5 }; // few, so that many elements match

// After the first come one element, fewer chunks than streams, and many more.
static const Case SIZES[] = {{1000}, {1}, {4096}};
static const Case SHAPES[] = {{1200, 256, 2}, {1, 256, 2}, {512, 256, 4}, {2101, 300, 3}, {36, 4, 4}};

// The notes of each call of the two functions that the grader supplies.
static const char HOST_WORK[] = "do_host_work", CHUNK_DONE[] = "chunk_done";

typedef struct {
    int index, count;
} ChunkReport;

static int chunks_in(const Case *at)
{
    return (at->n + at->chunk - 1) / at->chunk;
}

static size_t one_chunk(const Case *at)
{
    return at->chunk;
}

// One for each chunk, or for each stream.
static size_t counters(const Case *at)
{
    return chunks_in(at) > at->streams ? chunks_in(at) : at->streams;
}

static const Buffer TABLE = {"table", PLACE_PINNED, ELEMENT_INT, .random = {0, CODES},
                             .count = RECODE_ENTRIES};
static const Buffer D_TABLE = {"d_table", PLACE_DEVICE, ELEMENT_INT, .count = RECODE_ENTRIES};
static const Buffer IN = {"in", PLACE_PAGEABLE, ELEMENT_INT, .random = {0, RECODE_ENTRIES}};
static const Buffer OUT = {"out", PLACE_PAGEABLE, ELEMENT_INT};
static const Buffer H_IN = {"h_in", PLACE_PINNED, ELEMENT_INT, .random = {0, RECODE_ENTRIES}};
static const Buffer H_CODES = {"h_in", PLACE_PINNED, ELEMENT_INT, .random = {0, CODES}};
static const Buffer H_OUT = {"h_out", PLACE_PINNED, ELEMENT_INT};
static const Buffer D_DATA = {"d_data", PLACE_DEVICE, ELEMENT_INT};
static const Buffer D_COUNTS = {"d_counts", PLACE_DEVICE, ELEMENT_INT, .length = counters};
static const Buffer H_COUNTS = {"h_counts", PLACE_PINNED, ELEMENT_INT, .length = counters};
static const Buffer WANTED = {"wanted", PLACE_NOTE, ELEMENT_INT, .count = 1};
static const Buffer MATCHES = {"matches", PLACE_NOTE, ELEMENT_INT, .count = 1};
static const Buffer H_STAGE[MOST_STREAMS] = {{"h_stage[0]", PLACE_PINNED, ELEMENT_INT, .length = one_chunk},
                                             {"h_stage[1]", PLACE_PINNED, ELEMENT_INT, .length = one_chunk},
                                             {"h_stage[2]", PLACE_PINNED, ELEMENT_INT, .length = one_chunk},
                                             {"h_stage[3]", PLACE_PINNED, ELEMENT_INT, .length = one_chunk}};
static const Buffer D_STAGE[MOST_STREAMS] = {{"d_stage[0]", PLACE_DEVICE, ELEMENT_INT, .length = one_chunk},
                                             {"d_stage[1]", PLACE_DEVICE, ELEMENT_INT, .length = one_chunk},
                                             {"d_stage[2]", PLACE_DEVICE, ELEMENT_INT, .length = one_chunk},
                                             {"d_stage[3]", PLACE_DEVICE, ELEMENT_INT, .length = one_chunk}};

static void recoded(Operands x)
{
    recode_reference(x.in[0], x.out, x.n, x.in[1]);
}

static const Exercise PINNING = {"Pin the memory", CASES(SIZES), .outputs = {{&OUT, recoded, {&IN, &TABLE}}}};
static const Exercise REPORTS = {"Repair the callbacks", CASES(SHAPES)};
static const Exercise PIPELINE = {"A chunked pipeline", CASES(SHAPES),
                                  .outputs = {{&H_OUT, recoded, {&H_IN, &TABLE}}}};
static const Exercise STAGING = {"Reuse staging buffers", CASES(SHAPES),
                                 .outputs = {{&OUT, recoded, {&IN, &TABLE}}}};
