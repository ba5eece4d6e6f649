// What scenarios.c and suite.c share: the notes that are not arrays, and the names of the staging buffers.
#pragma once

typedef struct {
    int n, chunk, streams;
} Shape;

// One call of chunk_done.
typedef struct {
    int index, count;
} ChunkReport;

enum { MOST_STREAMS = 4 };

static const char *const H_STAGES[MOST_STREAMS] = {"h_stage[0]", "h_stage[1]", "h_stage[2]", "h_stage[3]"};
static const char *const D_STAGES[MOST_STREAMS] = {"d_stage[0]", "d_stage[1]", "d_stage[2]", "d_stage[3]"};

static inline int shape_chunks(Shape shape)
{
    return (shape.n + shape.chunk - 1) / shape.chunk;
}
