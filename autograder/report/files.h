// The reports that go into files. Each is a view of one Result, and to g_free().
#pragma once

#include "judge/result.h"

char *json_report(const Result *result);     // for scripts; docs/commands.md has the format
char *html_report(const Result *result);     // one page that needs no network
char *perfetto_report(const Result *result); // Chrome's trace format
char *svg_report(const Result *result);      // the timelines as one picture
