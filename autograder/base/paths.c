#include "base/paths.h"

#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>

GPtrArray *paths_matching(const char *folder, const char *pattern)
{
    g_autoptr(GString) whole = g_string_new(NULL);
    for (; *folder != '\0'; folder++)
        g_string_append_printf(whole, strchr("\\*?[]{},", *folder) != NULL ? "\\%c" : "%c", *folder);
    g_string_append_printf(whole, "/%s", pattern);
    glob_t found = {0};
    glob(whole->str, GLOB_BRACE, NULL, &found);
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < found.gl_pathc; i++)
        g_ptr_array_add(paths, g_strdup(found.gl_pathv[i]));
    globfree(&found);
    return paths;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int type,
                        G_GNUC_UNUSED struct FTW *walk)
{
    remove(path);
    return 0;
}

void folder_remove(const char *path)
{
    enum { OPEN_FOLDERS = 8 };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
