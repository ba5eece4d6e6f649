// The report for a person at a terminal.
#pragma once

#include "judge/result.h"

#include <stdio.h>

// With `timelines`, a check adds its timeline, and a grade shows each exercise's in place of its mistakes.
void terminal_report(FILE *out, const Result *result, bool timelines);

// Parts of it, as plain text. To g_free().
char *terminal_verdict_text(const Result *result); // the score, or how many findings there are
char *terminal_origin_text(const Result *result);  // what ran, and where
char *terminal_finding_text(const Finding *finding);
char *terminal_interruption_text(const Interruption *interruption);
