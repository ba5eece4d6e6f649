// The students of a batch, and all that is known of each.
#pragma once

#include "batch/handin.h"
#include "batch/layouts.h"

#include <math.h>

#define NO_SCORE NAN

typedef struct {
    // From the download and the gradebook.
    char *id;
    char *name;
    char *file_name; // the id, as the name of the student's files among the results
    Layout layout;   // LAYOUT_AUTO for a student whom only the gradebook lists
    bool late;
    char *attempt; // the time of the latest, or ""
    Handin *handin;
    Choice choice;

    // From grading.
    Status status;
    GString *detail;
    double *exercise_scores; // NULL if the kit gave no score
    double kit_score;
    json_int_t seed; // 0 if the source did not run

    // From overrides.csv, if `reason` is set. Otherwise the kit's.
    double score;
    char *reason;
} Student;

typedef struct {
    const Store *store;
    GPtrArray *students;
    GHashTable *by_id;
    double *points; // what each exercise is worth
    double max_score;
    GPtrArray *warnings; // for the instructor
} Roster;

// `points` is NULL for the lab's own, or a number for each exercise.
Roster *roster_new(const Store *store, const char *points, GError **error);
void roster_free(Roster *roster);

Student *roster_find(const Roster *roster, const char *id);
Student *roster_add(Roster *roster, const char *id, const char *name, Layout layout);
G_GNUC_PRINTF(2, 3) void roster_warn(Roster *roster, const char *format, ...);

// Once all entries are added: chooses each student's file, and sorts the students by name.
void roster_choose(Roster *roster);

// The distinct sources to grade. It borrows the texts.
GPtrArray *roster_sources(const Roster *roster);

// Gives each student the score and status of the stored verdict.
void roster_score(Roster *roster);

// A number as people write it, with a point or a comma before its decimals.
bool score_parse(const char *text, double *score);

// To two decimals at most, and "" for NO_SCORE.
typedef struct {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
} ScoreText;
ScoreText score_text(double score);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Roster, roster_free)
