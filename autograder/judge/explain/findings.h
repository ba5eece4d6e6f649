// A finding: one mistake, already in words, so that a report needs nothing else.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    FINDING_RACE,
    FINDING_USE_AFTER_FREE,
    FINDING_CALL_IN_CALLBACK,
    FINDING_WRONG_DEVICE,
    FINDING_API_ERROR,
    FINDING_OUT_OF_BOUNDS,
    FINDING_UNRECORDED_EVENT,
    FINDING_UNPROMISED_WAIT,
    FINDING_LOST_OVERLAP,
    FINDING_KIND_COUNT
} FindingKind;

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE } Severity;

typedef struct {
    char *file; // NULL if the line is not known
    uint32_t line;
    char *source; // the text of the line, or NULL
    char *where;  // "stream copy", "host"; NULL for a line that the finding only mentions
    char *what;
} Location;

// Two accesses with too little order: nodes and sites of the trace, for as long as that is at hand.
typedef struct {
    uint32_t first;
    uint32_t first_site;
    uint32_t second;
    uint32_t second_site;
    bool is_cause; // or else it is mended with the cause
} RacingPair;

typedef struct {
    FindingKind kind;
    char *message;
    GPtrArray *locations;
    guint headline; // which location the message is about
    GPtrArray *notes;
    char *help;
    uint64_t count;
    uint32_t exercise; // 0 outside a lab
    char *scenario;    // where it was first seen, or NULL
    GArray *pairs;     // RacingPair
    char *damage;      // for a race: what it did when it was made to happen, or why it did nothing; or NULL
} Finding;

// An empty list, which owns its findings.
GPtrArray *findings_new(void);

G_GNUC_PRINTF(2, 3) Finding *finding_new(FindingKind kind, const char *message, ...);
G_GNUC_PRINTF(2, 3) void finding_note(Finding *finding, const char *note, ...);
G_GNUC_PRINTF(2, 3) void finding_help(Finding *finding, const char *help, ...);
void finding_free(Finding *finding);
void location_free(Location *location);

const char *finding_kind_name(FindingKind kind);
Severity finding_severity(FindingKind kind);
const char *severity_name(Severity severity);
