// The analysis: a pure function from a trace to findings.
#pragma once

#include "judge/explain/words.h"

// Every error and warning, errors first. overlap_report() adds the notes.
GPtrArray *analysis_find_mistakes(Words *words);
