// Words and colours that all views of a timeline share. Each text is to g_free().
#pragma once

#include "judge/timeline/timeline.h"

char *duration_text(uint64_t ns, const char *microseconds); // "12.3 us", "1.5 ms"
char *device_text(int device);                              // "device 0", "CPU"
char *item_text(const TimelineItem *item);                  // "scale at line 43"

const char *item_colour(ItemKind kind);

// Where its times come from, what it shows, and what it leaves out.
char *timeline_caption(const Timeline *timeline);
