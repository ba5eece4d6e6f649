// A timeline in plain characters, for a terminal of 80 columns.
#pragma once

#include "judge/timeline/timeline.h"
#include "report/page.h"

void put_sketch(Page *page, const Timeline *timeline, guint max_rows);
