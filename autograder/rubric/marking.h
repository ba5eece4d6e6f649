// Loads a lab's marking scheme, and marks an exercise by it.
#pragma once

#include "analysis/words.h"
#include "report/result.h"
#include "rubric/rubric.h"

// NULL, and a message to g_free(), if the lab's suite does not load.
Rubric *rubric_load(const char *path, char **error);
void rubric_free(Rubric *rubric);

// Gives the result its exercises, with every test skipped.
void rubric_outline(const Rubric *rubric, Result *result);

// `findings` holds the exercise's mistakes, and takes the notes that its tests add.
void rubric_mark(const Rubric *rubric, Words *words, GPtrArray *findings, ExerciseResult *exercise);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rubric, rubric_free)
