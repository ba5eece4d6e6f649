// The report for scripts. docs/reports.md gives the format.
#pragma once

#include "report/result.h"

// False, with errno set, if the file cannot be written.
bool json_report(const char *path, const Result *result);
