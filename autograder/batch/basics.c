#include "batch/basics.h"

#include <errno.h>
#include <string.h>

enum { LISTED = 5 };

bool refuse(GError **error, const char *format, ...)
{
    g_autofree char *message = TEXT_FORMAT(format);
    g_set_error_literal(error, g_quark_from_static_string("batch"), 0, message);
    return false;
}

// There are few patterns, and each meets every name in the download.
static const GRegex *compiled(const char *pattern)
{
    static GHashTable *known;
    if (known == NULL)
        known = g_hash_table_new(g_str_hash, g_str_equal);
    GRegex *regex = g_hash_table_lookup(known, pattern);
    if (regex == NULL) {
        regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_DOTALL | G_REGEX_DOLLAR_ENDONLY,
                            0, NULL);
        g_hash_table_insert(known, g_strdup(pattern), regex);
    }
    return regex;
}

bool matches(const char *pattern, const char *text)
{
    return g_regex_match(compiled(pattern), text, 0, NULL);
}

GStrv match_groups(const char *pattern, const char *text)
{
    const GRegex *regex = compiled(pattern);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, text, 0, &match))
        return NULL;
    int count = g_regex_get_capture_count(regex) + 1;
    GStrv groups = g_new0(char *, count + 1);
    for (int i = 0; i < count; i++)
        groups[i] = i < g_match_info_get_match_count(match) ? g_match_info_fetch(match, i) : g_strdup("");
    return groups;
}

char *list_briefly(GPtrArray *texts)
{
    texts_sort(texts);
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < MIN(texts->len, LISTED); i++)
        g_string_append_printf(list, "%s%s", i > 0 ? ", " : "", (char *)texts->pdata[i]);
    if (texts->len > LISTED)
        g_string_append_printf(list, " and %u more", texts->len - LISTED);
    return g_string_free(list, FALSE);
}

GHashTable *text_set_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

sigset_t stop_signals(void)
{
    static const int stops[] = {SIGINT, SIGTERM, SIGHUP};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < G_N_ELEMENTS(stops); i++) {
        struct sigaction action;
        if (sigaction(stops[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN) // as under nohup
            sigaddset(&signals, stops[i]);
    }
    return signals;
}

bool file_save(const char *path, const char *bytes, gssize length, GError **error)
{
    gsize size = length < 0 ? strlen(bytes) : (gsize)length, old_size;
    g_autofree char *old = NULL, *folder = g_path_get_dirname(path);
    if (g_file_get_contents(path, &old, &old_size, NULL) && old_size == size && memcmp(old, bytes, size) == 0)
        return true;
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return refuse(error, "cannot make the folder %s: %s", folder, g_strerror(errno));
    sigset_t held = stop_signals(), before;
    sigprocmask(SIG_BLOCK, &held, &before); // or GLib's temporary file could be left
    bool saved = g_file_set_contents(path, bytes, (gssize)size, error);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return saved;
}

bool file_save_json(const char *path, const json_t *value, GError **error)
{
    g_autofree char *text = json_dumps(value, JSON_INDENT(1) | JSON_REAL_PRECISION(10));
    return text != NULL ? file_save(path, text, -1, error)
                        : refuse(error, "internal error: %s cannot be put as JSON", path);
}

const char *json_text(const json_t *object, const char *field)
{
    const char *text = json_string_value(json_object_get(object, field));
    return text != NULL ? text : "";
}

json_int_t json_int(const json_t *object, const char *field)
{
    return json_integer_value(json_object_get(object, field));
}
