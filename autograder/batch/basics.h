// What every part of batch needs: errors, patterns, lists of text, and whole files.
#pragma once

#include "base/each.h"
#include "base/text.h"

#include <glib.h>
#include <jansson.h>
#include <signal.h>
#include <stdbool.h>

// Of all that batch stores. Later releases only add fields and columns to it.
enum { BATCH_FORMAT = 1 };

// Sets the error, and returns false.
G_GNUC_PRINTF(2, 3) bool refuse(GError **error, const char *format, ...);

// Whatever the case of its letters. The text need not be UTF-8.
bool matches(const char *pattern, const char *text);

// The whole match and each group, as `matches` finds them; a group that took no part is "". NULL if none.
GStrv match_groups(const char *pattern, const char *text);

// The first few of the texts in order, as "a, b, c and 4 more". To g_free().
char *list_briefly(GPtrArray *texts);

GHashTable *text_set_new(void);

// Ctrl-C and its kin.
sigset_t stop_signals(void);

// Replaces the file in one step, unless it is already so, and makes its folder. `length` may be -1.
bool file_save(const char *path, const char *bytes, gssize length, GError **error);
bool file_save_json(const char *path, const json_t *value, GError **error);

// A field's value, or else "" and 0.
const char *json_text(const json_t *object, const char *field);
json_int_t json_int(const json_t *object, const char *field);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)
