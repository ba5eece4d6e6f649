// The instructor's own export from Canvas, Moodle or Blackboard, with one column filled in.
#pragma once

#include "batch/roster.h"

typedef struct Gradebook Gradebook;

// `column` is the heading to fill, or part of it. With NULL it is the one that names the lab.
Gradebook *gradebook_read(const char *path, const char *column, const Course *course, GError **error);
void gradebook_free(Gradebook *gradebook);

// A new table, whose keys are the ids in lower case. See naming_new().
GHashTable *gradebook_ids(const Gradebook *gradebook);

// Pairs rows with students. A row with no submission joins the roster, and a submission with no row is a
// warning. It fails if no submission has a row.
bool gradebook_match(Gradebook *gradebook, Roster *roster, GError **error);

bool gradebook_save(Gradebook *gradebook, Roster *roster, const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gradebook, gradebook_free)
