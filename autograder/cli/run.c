// streamlab run: times a lab's file at full size on the real CUDA runtime, with nothing of the kit's in the
// way.
#include "cli/labs.h"

#include "base/kit_paths.h"
#include "trace/protocol.h"

#include <stdio.h>
#include <sys/wait.h>

static bool has_timing(const char *lab)
{
    g_autofree char *path = kit_source_path("labs", lab, "timing.cu", NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

void command_run(const Options *options, Result *result)
{
    g_autofree char *lab = lab_find(options->operands->pdata[0], result);
    if (lab != NULL && !has_timing(lab)) {
        printf("%s has nothing to time: it has no timing.cu. Grading needs none.\n", lab);
        result->program_status = 0; // so that `make run` goes on to the next lab
        return;
    }
    g_autofree char *file = lab == NULL ? NULL : lab_file(lab, options, result);
    g_autoptr(Workspace) workspace = file == NULL ? NULL : open_workspace(options, result);
    g_autoptr(Sources) sources = sources_new(true);
    if (workspace == NULL || !lab_build(workspace, lab, file, BUILD_LAB_TIMING, sources, result))
        return;
    g_autofree char *program = workspace_path(workspace, PROGRAM_FILE);
    g_autoptr(GError) error = NULL;
    GPid process = workspace_start(workspace, (Command){.argv = (const char *[]){program, NULL}}, &error);
    int status = process == 0 ? 0 : workspace_wait(workspace, process, NO_TIME_LIMIT);
    if (process == 0)
        give_up(result, "%s", error->message);
    else if (WIFEXITED(status))
        result->program_status = WEXITSTATUS(status);
    else
        result->interruption.reason = g_strdup("it crashed; grade it to see where");
}
