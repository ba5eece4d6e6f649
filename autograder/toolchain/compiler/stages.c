#include "toolchain/compiler/stages.h"

#include "toolchain/compiler/prelude.h"
#include "trace/protocol.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LAST = STAGES - 1,
    NOT_STARTED = W_EXITCODE(TOOL_CANNOT_RUN, 0),
    // Exit statuses.
    FRONT_END_FOUND_ERRORS = 2,
    GCC_INTERNAL_ERROR = 4,
};

typedef struct {
    pid_t process; // 0 until it starts
    bool has_ended;
    int status;
    char log[16];
} Job;

// With no log, it shares our output. 0 if it did not start.
static pid_t start(const Plan *plan, const char *command, const char *log)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (log != NULL) {
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC, 0600);
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    }
    pid_t process;
    g_autofree char *in_place =
        g_strconcat("exec ", command, NULL); // so that the status is never the shell's own
    char *argv[] = {"sh", "-c", in_place, NULL};
    int error = posix_spawn(&process, "/bin/sh", &actions, NULL, argv, plan->environment);
    posix_spawn_file_actions_destroy(&actions);
    return error == 0 ? process : 0;
}

static int run(const Plan *plan, const char *command, const char *log)
{
    int status = NOT_STARTED;
    pid_t process = start(plan, command, log);
    if (process != 0)
        waitpid(process, &status, 0);
    return status;
}

bool stages_run_command(const Plan *plan, const char *command)
{
    return run(plan, command, NULL) == 0;
}

// Starts the first of the side's stages that has not run. Returns false if there is none.
static bool advance(const Plan *plan, Job *jobs, Side side)
{
    for (int i = 0; i < STAGES; i++) {
        if (plan->stages[i].side == side && !jobs[i].has_ended) {
            jobs[i].process = start(plan, plan->stages[i].command, jobs[i].log);
            jobs[i].has_ended = jobs[i].process == 0;
            return true;
        }
    }
    return false;
}

// The stage that ended, or -1 if no child is left.
static int wait_for_one(Job *jobs)
{
    int status;
    for (pid_t process; (process = wait(&status)) > 0;) {
        for (int i = 0; i < STAGES; i++) {
            if (jobs[i].process == process && !jobs[i].has_ended) {
                jobs[i].has_ended = true;
                jobs[i].status = status;
                return i;
            }
        }
    }
    return -1;
}

// nvcc would stop at the first stage in its order that fails. Returns that stage, or LAST if the two sides
// pass. `quick_command` gets what prelude_use() makes of the host's code.
static int run_sides(const Plan *plan, Job *jobs, const char *preludes, char **quick_command)
{
    advance(plan, jobs, SIDE_DEVICE); // the longer side
    advance(plan, jobs, SIDE_HOST);
    for (int first = 0; first < LAST; first++) {
        while (!jobs[first].has_ended) {
            int ended = wait_for_one(jobs);
            if (ended < 0)
                return first;
            Side side = plan->stages[ended].side;
            if (jobs[ended].status != 0 || advance(plan, jobs, side))
                continue;
            if (side == SIDE_HOST)
                *quick_command = prelude_use(plan, preludes);
            else
                rename(PLAN_FAT_BINARY, DEVICE_CODE_FILE);
        }
        if (jobs[first].status != 0)
            return first;
    }
    return LAST;
}

// The prelude may be damaged, so no failure with it is a verdict on the source.
static int compile_host_code(const Plan *plan, const char *quick_command, const char *log)
{
    if (quick_command != NULL && run(plan, quick_command, log) == 0)
        return 0;
    int status = run(plan, plan->stages[LAST].command, log);
    return status == W_EXITCODE(GCC_INTERNAL_ERROR, 0) ? W_EXITCODE(0, SIGABRT) : status;
}

static void show(const char *log)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(log, FALSE, NULL);
    if (file != NULL && g_mapped_file_get_length(file) > 0)
        fwrite(g_mapped_file_get_contents(file), 1, g_mapped_file_get_length(file), stderr);
}

int stages_run(const Plan *plan, const char *preludes)
{
    Job jobs[STAGES];
    for (int i = 0; i < STAGES; i++) {
        jobs[i] = (Job){.status = NOT_STARTED};
        g_snprintf(jobs[i].log, sizeof jobs[i].log, "stage-%d.log", i);
    }
    g_autofree char *quick_command = NULL;
    int last = run_sides(plan, jobs, preludes, &quick_command);
    int status = last == LAST ? compile_host_code(plan, quick_command, jobs[LAST].log) : jobs[last].status;
    fputs(plan->warnings->str, stderr);
    for (int i = 0; i <= last; i++)
        show(jobs[i].log);
    int code = shell_status(status);
    if (plan->stages[last].is_front_end && code == FRONT_END_FOUND_ERRORS)
        return COMPILER_FOUND_ERRORS;
    return code == 0 || code >= TOOL_CANNOT_RUN ? code : EXIT_FAILURE;
}
