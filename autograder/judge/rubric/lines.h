// A loaded rubric: the lines of each exercise, with the points and roles that Check has no place for.
#pragma once

#include "judge/rubric/scheme.h"

#include <glib.h>

typedef struct {
    const char *title;
    int points;
    TestRole role;
    const TTest *test; // NULL for the order test
    int number;
} Line;

typedef struct {
    const char *title;
    const Exercise *exercise; // in the lab's table, or NULL
    const Predictions *predictions;
    GArray *lines;
} Scheme;

void rubric_add_scheme(Rubric *rubric, Scheme scheme);
const Scheme *rubric_scheme(const Rubric *rubric, uint32_t exercise);
bool rubric_has_gate(const Rubric *rubric); // in the exercise that was begun last
const Line *scheme_line(const Scheme *scheme, guint index);

const Scheme *this_scheme(void); // that of the running test
