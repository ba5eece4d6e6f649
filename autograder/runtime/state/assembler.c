#include "runtime/state/assembler.h"

#include "base/scratch.h"
#include "runtime/state/stop.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

static char *input_path, *output_path;

// What assemble_ahead() made, until it is asked for.
static struct {
    char *ptx;
    int architecture;
    bool fit_any_block;
    GBytes *cubin;
    char *report;
} ahead;

void assembler_init(const char *folder)
{
    input_path = g_build_filename(folder, "module.ptx", NULL);
    output_path = g_build_filename(folder, "module.cubin", NULL);
}

G_GNUC_NORETURN static void stop_for_machine(const char *cause)
{
    stop_program(STOP_LIMIT, 0, "ptxas cannot do its work: %s", cause);
}

static GBytes *run_ptxas(const char *ptx, int architecture, bool fit_any_block, char **report)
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
    if (!scratch_write(input_path, ptx, strlen(ptx)))
        stop_for_machine(g_strerror(errno));
    if (!g_spawn_sync(NULL, (char **)command, NULL, flags, NULL, NULL, NULL, report, &status, &error))
        stop_for_machine(error->message);
    if (WIFSIGNALED(status))
        stop_for_machine(g_strsignal(WTERMSIG(status)));
    if (status != 0 &&
        g_regex_match_simple("^ptxas fatal *: (Memory allocation failure|.* could not be opened)", *report,
                             G_REGEX_RAW | G_REGEX_MULTILINE, 0))
        stop_for_machine(g_strchomp(*report));
    if (status != 0)
        return NULL;
    char *cubin;
    gsize size;
    if (!g_file_get_contents(output_path, &cubin, &size, &error))
        stop_for_machine(error->message);
    return g_bytes_new_take(cubin, size);
}

void assemble_ahead(const char *ptx, int architecture, bool fit_any_block)
{
    ahead.ptx = g_strdup(ptx);
    ahead.architecture = architecture;
    ahead.fit_any_block = fit_any_block;
    ahead.cubin = run_ptxas(ptx, architecture, fit_any_block, &ahead.report);
}

GBytes *assemble(const char *ptx, int architecture, bool fit_any_block, char **report)
{
    if (ahead.cubin == NULL || architecture != ahead.architecture || fit_any_block != ahead.fit_any_block ||
        strcmp(ptx, ahead.ptx) != 0)
        return run_ptxas(ptx, architecture, fit_any_block, report);
    *report = g_steal_pointer(&ahead.report);
    return g_steal_pointer(&ahead.cubin);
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
