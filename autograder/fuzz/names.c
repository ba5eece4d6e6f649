// Any bytes as the names in a download, one on each line, read as each platform's.
// links: base/text batch/basics batch/layouts
#include "fuzz/fuzz.h"

#include "batch/layouts.h"

#include <limits.h>
#include <string.h>

// An id goes into JSON, and names files among the results.
static void check_name(const Naming *naming, const char *text, bool is_folder)
{
    g_auto(Name) name = name_parse(naming, text, is_folder);
    g_assert(name.id[0] != '\0' && g_utf8_validate(name.id, -1, NULL) && strchr(name.id, '\n') == NULL);
    g_assert(name.student[0] != '\0' && g_utf8_validate(name.student, -1, NULL));
    g_assert(name.file == NULL || g_str_has_suffix(text, name.file));
    g_autofree char *file = name_for_file(name.id);
    g_assert(file[0] != '\0' && file[0] != '.' && strchr(file, '/') == NULL && strlen(file) < NAME_MAX / 2);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup(size > 0 ? (const char *)data : "", size);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GHashTable) known_ids = text_set_new();
    for (char **line = lines; *line != NULL; line++)
        if ((*line)[0] != '\0') {
            g_ptr_array_add(names, *line);
            g_hash_table_add(known_ids, g_strdup(*line));
        }
    layout_of(names);
    for (Layout layout = LAYOUT_MOODLE; layout <= LAYOUT_FOLDER; layout++) {
        Naming naming = naming_new(layout, names, known_ids);
        for (guint i = 0; i < names->len; i++)
            check_name(&naming, names->pdata[i], i % 2);
    }
    return 0;
}
