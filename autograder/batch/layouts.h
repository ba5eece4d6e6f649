// Whose file is this? Reads the names that course platforms give to the entries of a download.
//
// Students choose the end of each name, and could make it look like another platform's or another student's.
// So layout_of() and naming_new() first look at all the names, and name_parse() then reads each in that one
// way.
#pragma once

#include "batch/basics.h"

typedef enum { LAYOUT_AUTO, LAYOUT_MOODLE, LAYOUT_BLACKBOARD, LAYOUT_CANVAS, LAYOUT_FOLDER } Layout;

extern const char *const LAYOUT_NAMES[LAYOUT_FOLDER + 1];

#define ARCHIVE_ENDING "\\.(?:zip|7z|rar|tar|tgz|tbz2?|txz|gz|bz2|xz|zst)"

typedef struct {
    Layout layout;
    GHashTable *known_ids;    // in lower case; borrowed
    size_t title_length;      // Blackboard: of the assignment's title, with its underscore
    size_t attachment_digits; // Canvas: how long most attachment numbers are
} Naming;

typedef struct {
    char *id; // valid UTF-8, as is `student`
    char *student;
    char *attempt; // Blackboard's time, or ""
    char *file;    // the student's own name for it. "" for the student's folder; NULL for a receipt
    bool late;
    Layout layout; // LAYOUT_FOLDER too for what was put into a platform's download by hand
} Name;

// The platform that gave at least half of these names, or LAYOUT_FOLDER.
Layout layout_of(const GPtrArray *names);

// `layout` is not LAYOUT_AUTO. `known_ids` settles names that can be read in two ways.
Naming naming_new(Layout layout, const GPtrArray *names, GHashTable *known_ids);

// Every name is somebody's: one that no platform gave stands for the student.
Name name_parse(const Naming *naming, const char *name, bool is_folder);
void name_clear(Name *name);

// Any bytes as one line of valid UTF-8. Different names stay different. To g_free().
char *name_printable(const char *name);

// The id as the name of a file. Different ids stay different. To g_free().
char *name_for_file(const char *id);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Name, name_clear)
