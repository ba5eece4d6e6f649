// Finds the lab's source among all that one student handed in.
//
// Give each of the student's entries to handin_add(), in any order, and then ask handin_choice().
#pragma once

#include "batch/entries.h"
#include "batch/store.h"

// A file that may be the student's work.
typedef struct {
    char *path;
    char *sha256;      // of the bytes as they were handed in
    char *source;      // its name in the store
    char *fingerprint; // see code_fingerprint()
    bool mended;       // see code_from_bytes()
} Candidate;

typedef struct Handin Handin;

typedef struct {
    const Candidate *candidate; // NULL unless there is exactly one to grade
    Status status;              // if there is none
    char *cause;                // likewise; to g_free()
    const char *own_header;     // a header that is not the course's, or NULL
} Choice;

Handin *handin_new(const Store *store);
void handin_free(Handin *handin);

// `path` is the student's own name for the current entry. It fails only if the store cannot be written.
bool handin_add(Handin *handin, Entries *entries, const Entry *entry, const char *path, GError **error);

Choice handin_choice(const Handin *handin);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Handin, handin_free)
