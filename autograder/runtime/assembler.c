#include "runtime/assembler.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *input_path, *output_path;

void assembler_init(const char *folder)
{
    input_path = g_build_filename(folder, "module.ptx", NULL);
    output_path = g_build_filename(folder, "module.cubin", NULL);
}

GBytes *assemble(const char *ptx, int architecture, bool fit_any_block, char **report)
{
    g_autofree char *target = g_strdup_printf("-arch=sm_%d", architecture);
    const char *command[] = {TOOL_PTXAS,
                             "--verbose",
                             target,
                             input_path,
                             "-o",
                             output_path,
                             fit_any_block ? "--maxrregcount=64" : NULL,
                             NULL};
    GSpawnFlags flags = G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_STDOUT_TO_DEV_NULL;
    g_autoptr(GError) error = NULL;
    int status = 0;
    char *cubin;
    gsize size;
    *report = NULL;
    if (g_file_set_contents(input_path, ptx, -1, &error) &&
        g_spawn_sync(NULL, (char **)command, NULL, flags, NULL, NULL, NULL, report, &status, &error) &&
        status == 0 && g_file_get_contents(output_path, &cubin, &size, &error))
        return g_bytes_new_take(cubin, size);
    if (*report == NULL)
        *report = g_strdup(error->message);
    return NULL;
}

// ptxas prints "Compiling entry function 'name' for ..." and then "Used 12 registers".
int assembler_registers(const char *report, const char *kernel)
{
    static const char used[] = ": Used ";
    g_autofree char *heading = g_strdup_printf("entry function '%s'", kernel);
    const char *section = strstr(report, heading);
    const char *count = section == NULL ? NULL : strstr(section, used);
    return count == NULL ? 0 : (int)strtol(count + strlen(used), NULL, 10);
}
