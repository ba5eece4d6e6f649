// The course's side of a batch: the lab, what it ships, and the kit that grades it.
#pragma once

#include "batch/basics.h"
#include "judge/result.h"

typedef struct {
    char *name;                 // lab3-events
    char *short_name;           // lab3
    char *file;                 // lab3.cu
    char *pattern;              // matches the ways in which people write "lab 3"
    Result *outline;            // its exercises and tests, with their points
    const GPtrArray *exercises; // the outline's

    char *skeleton; // as code_from_bytes() gives it, as is the next
    char *solution; // NULL in a kit without solutions
    char *skeleton_fingerprint;
    GHashTable *answers; // the fingerprint of each file among the solutions -> its path
    GHashTable *headers; // the fingerprints of the headers of all labs

    char *toolkit;  // such as "CUDA 13.0.88"
    char *kit_hash; // of all that a score depends on, but for the submission and the device
} Course;

Course *course_new(const char *lab, GError **error);
void course_free(Course *course);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Course, course_free)
