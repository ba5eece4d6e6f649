// The report for a person at a terminal.
#pragma once

#include "report/result.h"

#include <stdio.h>

// In colour only if `out` is a terminal, and NO_COLOR is not set.
void terminal_report(FILE *out, const Result *result);

// One finding, or one interruption, as plain text. To g_free().
char *terminal_finding_text(const Finding *finding);
char *terminal_interruption_text(const Interruption *interruption);
