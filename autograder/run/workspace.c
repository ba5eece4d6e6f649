#include "run/workspace.h"

#include "runner/protocol.h"

#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    int output_fd;
    int ready_fd;
} ChildSetup;

static sigset_t held_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    return signals;
}

static void hold_signals(int how)
{
    sigset_t signals = held_signals();
    sigaddset(&signals, SIGPIPE);
    sigprocmask(how, &signals, NULL);
}

Workspace *workspace_new(GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("streamlab-XXXXXX", error);
    if (folder == NULL)
        return NULL;
    hold_signals(SIG_BLOCK);
    Workspace *workspace = g_new(Workspace, 1);
    *workspace = (Workspace){realpath(folder, NULL), g_array_new(FALSE, FALSE, sizeof(GPid))};
    return workspace;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int type,
                        G_GNUC_UNUSED struct FTW *walk)
{
    remove(path);
    return 0;
}

static int reap(Workspace *workspace, GPid process)
{
    int status = 0;
    kill(-process, SIGKILL);
    kill(process, SIGKILL);
    waitpid(process, &status, 0);
    for (guint i = 0; i < workspace->children->len; i++)
        if (g_array_index(workspace->children, GPid, i) == process)
            g_array_remove_index(workspace->children, i);
    return status;
}

void workspace_free(Workspace *workspace)
{
    enum { OPEN_FOLDERS = 8 };
    while (workspace->children->len > 0)
        reap(workspace, g_array_index(workspace->children, GPid, 0));
    nftw(workspace->folder, remove_entry, OPEN_FOLDERS,
         FTW_DEPTH | FTW_PHYS); // links are removed, not followed
    g_array_unref(workspace->children);
    free(workspace->folder);
    g_free(workspace);
    hold_signals(SIG_UNBLOCK);
}

char *workspace_path(const Workspace *workspace, const char *name)
{
    return g_build_filename(workspace->folder, name, NULL);
}

// A process that shares our terminal must stay in our group.
static void set_up_child(gpointer data)
{
    const ChildSetup *setup = data;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    hold_signals(SIG_UNBLOCK);
    if (setup->output_fd >= 0) {
        setpgid(0, 0);
        dup2(setup->output_fd, STDOUT_FILENO);
        dup2(setup->output_fd, STDERR_FILENO);
    }
    if (setup->ready_fd != 0) {
        dup2(setup->ready_fd, READY_FD);
        fcntl(READY_FD, F_SETFD, 0);
    }
}

GPid workspace_start(Workspace *workspace, Command command, GError **error)
{
    g_autofree char *output = command.output == NULL ? NULL : workspace_path(workspace, command.output);
    ChildSetup setup = {output == NULL ? -1 : open(output, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600),
                        command.ready_fd};
    g_auto(GStrv) environment =
        command.in_folder ? g_environ_setenv(g_get_environ(), "TMPDIR", workspace->folder, TRUE) : NULL;
    GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN |
                        (output == NULL ? G_SPAWN_CHILD_INHERITS_STDIN : 0);
    GPid process = 0;
    if (g_spawn_async(command.in_folder ? workspace->folder : NULL, (char **)command.argv, environment, flags,
                      set_up_child, &setup, &process, error))
        g_array_append_val(workspace->children, process);
    if (setup.output_fd >= 0)
        close(setup.output_fd);
    return process;
}

static bool has_ended(GPid process)
{
    siginfo_t info = {.si_pid = 0};
    return waitid(P_PID, process, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

// It counts quiet seconds, not the clock, so time spent suspended is free.
int workspace_wait(Workspace *workspace, GPid process, int seconds)
{
    sigset_t signals = held_signals();
    for (int waited = 0;;) {
        bool ended = has_ended(process);
        int signal = sigtimedwait(&signals, NULL, &(struct timespec){.tv_sec = ended ? 0 : 1});
        if (signal > 0 && signal != SIGCHLD) {
            workspace_free(workspace);
            raise(signal);
            _exit(128 + signal);
        }
        if (ended)
            return reap(workspace, process);
        if (signal < 0 && ++waited == seconds) {
            reap(workspace, process);
            return TIMED_OUT;
        }
    }
}
