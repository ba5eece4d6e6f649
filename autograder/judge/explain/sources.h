// The user's source text: lines to quote, and the expressions in which the user names things.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Sources Sources;

// With `only_added`, no other file is ever opened, whatever a trace names.
Sources *sources_new(bool only_added);
void sources_free(Sources *sources);
void sources_add(Sources *sources, const char *path, const char *text);

// Without its indentation. NULL if there is no such line.
const char *sources_line(Sources *sources, const char *path, uint32_t line);

// In the statement at that line, finds `opening` (a regular expression that ends with a bracket) and returns
// argument `index`, or the last for -1, without casts and a leading &. NULL if there is none. To g_free().
char *sources_argument(Sources *sources, const char *path, uint32_t line, const char *opening, int index);

// The line that names the function whose body opens at `line`.
uint32_t sources_function_start(Sources *sources, const char *path, uint32_t line);

// The first value of `variable` in the for loop at or above that line.
bool sources_loop_start(Sources *sources, const char *path, uint32_t line, const char *variable, int *start);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sources, sources_free)
