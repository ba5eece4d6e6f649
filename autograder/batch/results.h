// The results folder: one batch at a time, and never over files that are not a batch's.
#pragma once

#include "batch/course.h"

// What is in it.
#define LEDGER_FILE "grades.json"
#define GRADES_FILE "grades.csv"
#define GRADEBOOK_FILE "gradebook.csv"
#define OVERRIDES_FILE "overrides.csv"
#define CHANGES_FILE "changes.csv"
#define COPIES_FILE "copies.csv"
#define CLASS_PAGE_FILE "class.html"
#define FEEDBACK_FOLDER "feedback"
#define SOURCES_FOLDER "sources"
#define BASE_CODE_FOLDER "base-code"
#define STORE_FOLDER "store"

typedef struct {
    char *folder; // a real path
    int lock;
    json_t *ledger; // as the last batch left it
} Results;

// Makes the folder if need be, and waits until no other batch has it.
Results *results_open(const char *folder, const Course *course, GError **error);
void results_free(Results *results);

// Would a batch write over this file, or into this folder?
bool results_own(const Results *results, const char *path);

// Takes the list of students' records.
bool results_save_ledger(const Results *results, const Course *course, json_t *students, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Results, results_free)
