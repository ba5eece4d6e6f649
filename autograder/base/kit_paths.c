#include "base/kit_paths.h"

#include <stdlib.h>

// The program lies in PREFIX/bin or in PREFIX/lib/streamlab.
static char *under_prefix(const char *folder)
{
    g_autofree char *program = realpath("/proc/self/exe", NULL);
    g_autofree char *home = g_path_get_dirname(program != NULL ? program : ".");
    const char *up = g_str_has_suffix(home, "/lib/streamlab") ? "../.." : "..";
    g_autofree char *path = g_build_filename(home, up, folder, "streamlab", NULL);
    char *real = realpath(path, NULL);
    return real != NULL ? real : g_steal_pointer(&path);
}

char *kit_command_path(void)
{
    return under_prefix("bin");
}

char *kit_library_path(const char *name, const char *file)
{
    g_autofree char *library = under_prefix("lib");
    return g_build_filename(library, name, file, NULL);
}

char *kit_source_path(const char *first, ...)
{
    va_list parts;
    va_start(parts, first);
    g_autofree char *relative = g_build_filename_valist(first, &parts);
    va_end(parts);
    g_autofree char *root = under_prefix("share");
    return g_build_filename(root, relative, NULL);
}

bool kit_is_installed(void)
{
    g_autofree char *list = kit_library_path("installed-files", NULL);
    return g_file_test(list, G_FILE_TEST_EXISTS);
}
