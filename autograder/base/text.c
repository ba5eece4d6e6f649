#include "base/text.h"

#include <stdlib.h>
#include <string.h>

char *text_printable(const char *bytes, gssize length)
{
    g_autofree char *valid = g_utf8_make_valid(bytes, length);
    GString *text = g_string_new(NULL);
    for (const char *at = valid; *at != '\0'; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        if (!g_unichar_iscntrl(letter) || letter == '\n' || letter == '\t')
            g_string_append_unichar(text, letter);
    }
    return g_string_free(text, FALSE);
}

char *text_short_path(const char *path)
{
    g_autofree char *here = realpath(".", NULL);
    g_autofree char *prefix = g_strconcat(here != NULL ? here : "", "/", NULL);
    return text_printable(here != NULL && g_str_has_prefix(path, prefix) ? path + strlen(prefix) : path, -1);
}

void text_replace(GString *text, const char *old, const char *new)
{
    g_auto(GStrv) parts = g_strsplit(text->str, old, -1);
    g_autofree char *joined = g_strjoinv(new, parts);
    g_string_assign(text, joined);
}

char *text_of_file(const char *path)
{
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

void texts_add(GPtrArray *texts, const char *format, ...)
{
    g_ptr_array_add(texts, TEXT_FORMAT(format));
}

void texts_add_all(GPtrArray *texts, const char *const *more)
{
    for (; more != NULL && *more != NULL; more++)
        g_ptr_array_add(texts, g_strdup(*more));
}

static gint compare_texts(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void texts_sort(GPtrArray *texts)
{
    g_ptr_array_sort(texts, compare_texts);
}
