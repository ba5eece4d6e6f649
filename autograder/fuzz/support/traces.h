// What the targets that take a trace share. Linking this also makes libFuzzer mutate record by record.
#pragma once

#include "fuzz/fuzz.h"
#include "judge/result.h"

typedef struct {
    Trace *trace; // NULL, like the rest, if the reader refused it
    Replay *replay;
    Sources *sources;
    Words *words;
} Subject;

Subject subject_of(const uint8_t *data, size_t size);
void subject_clear(Subject *subject);

// Adds the timeline of a scenario, or for NULL of the whole trace, if there is one.
const Timeline *draw_into(Result *result, Words *words, const Scenario *scenario);

// Makes every kind of report, and throws it away.
void render_reports(const Result *result);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Subject, subject_clear)
