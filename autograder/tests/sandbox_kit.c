#include "tests/sandbox_kit.h"

#include <string.h>

char *sandbox_kit_install(const char *prefix)
{
    char *path = g_build_filename(kit_folder(), prefix, NULL);
    kit_must("set -e; kit='%s'; share=$kit/share/streamlab; mkdir -p \"$kit/lib\" \"$share/labs\" "
             "\"$share/solutions\"; "
             "cp -R " KIT_BUILD "/bin \"$kit\"; cp -R " KIT_BUILD
             "/lib/streamlab \"$kit/lib\"; cp -R kernels \"$share\"; "
             "cp -R labs/lab3-events \"$share/labs\"; cp -R solutions/lab3-events \"$share/solutions\"; "
             "chmod -R a+rX '%s'; chmod go-rwx \"$share/solutions\"",
             path, kit_folder());
    return path;
}

bool sandbox_kit_has_process(const char *text)
{
    g_autoptr(GPtrArray) paths = kit_glob("/proc/[0-9]*/cmdline");
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *arguments = NULL;
        gsize size;
        if (g_file_get_contents(paths->pdata[i], &arguments, &size, NULL) &&
            memmem(arguments, size, text, strlen(text)) != NULL)
            return true;
    }
    return false;
}

bool sandbox_kit_can_be_others(void)
{
    g_autoptr(Outcome) tools = kit_shell(AS_NOBODY " test -x " TOOL_NVCC " -a -x " TOOL_HOST_CXX
                                                   " && " AS_NOBODY " bwrap --version");
    return tools->status == 0;
}
