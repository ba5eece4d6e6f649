// Text and lists of text. What comes from a user's files and programs is made safe to show.
#pragma once

#include <glib.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

// Valid UTF-8 with no control characters but tabs and newlines. `length` may be -1. To g_free().
char *text_printable(const char *bytes, gssize length);

// The path as seen from the current folder, if it lies below it. To g_free().
char *text_short_path(const char *path);

// Replaces every `old` in `text`.
void text_replace(GString *text, const char *old, const char *new);

// "" if it cannot be read. To g_free().
char *text_of_file(const char *path);

// For a list that owns its texts, such as a command line. `more` is NULL, or ends with NULL.
G_GNUC_PRINTF(2, 3) void texts_add(GPtrArray *texts, const char *format, ...);
void texts_add_all(GPtrArray *texts, const char *const *more);

void texts_sort(GPtrArray *texts);

// In a function whose last named parameter is `format`: the formatted text, to g_free().
#define TEXT_FORMAT(format)                                                                                  \
    ({                                                                                                       \
        va_list arguments_;                                                                                  \
        va_start(arguments_, format);                                                                        \
        char *text_ = g_strdup_vprintf(format, arguments_);                                                  \
        va_end(arguments_);                                                                                  \
        text_;                                                                                               \
    })
