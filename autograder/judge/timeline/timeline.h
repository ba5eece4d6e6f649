// What ran when, and what waited for what: plain data, already in words, that the reports draw.
#pragma once

#include "judge/explain/words.h"

enum { TIMELINE_MAX_OPS = 50000, ON_HOST = -1 };

typedef enum {
    ITEM_KERNEL,
    ITEM_UPLOAD,
    ITEM_DOWNLOAD,
    ITEM_COPY, // within a device, between two, or on the host
    ITEM_MEMSET,
    ITEM_CALLBACK,
    ITEM_HOST_WAIT,
    ITEM_MOMENT, // takes no time: host code or an allocation that a finding is about, or a lab's host work
    ITEM_KIND_COUNT
} ItemKind;

// A stream or a host thread. Nothing in a row overlaps, so a stream that runs a graph may have several.
typedef struct {
    int device; // or ON_HOST
    const char *name;
} TimelineRow;

typedef struct {
    ItemKind kind;
    guint row;
    const char *name;
    uint64_t start_ns;
    uint64_t end_ns;
    const Location *location;
    const char *touches; // "reads d_in, bytes 0-4095", a line for each access
    bool is_racing;
    bool is_labs; // a lab's own code does it, so the location is only the student's function
} TimelineItem;

typedef enum { ARROW_IN_ROW, ARROW_PROMISED, ARROW_LIKELY, ARROW_MISSING, ARROW_KIND_COUNT } ArrowKind;

// Item `to` waits for item `from`, or should.
typedef struct {
    ArrowKind kind;
    guint from;
    guint to;
    const char *why;
} TimelineArrow;

typedef struct {
    uint32_t exercise; // 0 outside a lab
    const char *scenario;
    bool is_measured;
    const char *basis; // "Measured on the ...", or "Modelled ..."
    GPtrArray *notes;  // what the picture leaves out
    uint64_t end_ns;
    GArray *rows;   // by device, and then the host's
    GArray *items;  // each after those that it waits for
    GArray *arrows; // the missing ones last

    GStringChunk *strings;
    GHashTable *locations; // SiteId -> Location
} Timeline;

// Of one scenario, or for NULL of the whole trace. NULL if it has no work. The findings are those of this
// trace.
Timeline *timeline_new(Words *words, const Scenario *scenario, const GPtrArray *findings);
void timeline_free(Timeline *timeline);

const char *item_kind_name(ItemKind kind);
bool timeline_has_race(const Timeline *timeline);

static inline TimelineRow *timeline_row(const Timeline *timeline, guint index)
{
    return &g_array_index(timeline->rows, TimelineRow, index);
}

static inline TimelineItem *timeline_item(const Timeline *timeline, guint index)
{
    return &g_array_index(timeline->items, TimelineItem, index);
}

static inline TimelineArrow *timeline_arrow(const Timeline *timeline, guint index)
{
    return &g_array_index(timeline->arrows, TimelineArrow, index);
}
