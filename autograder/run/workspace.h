// The temporary folder of one verdict, and the processes that work in it.
//
// While it exists, Ctrl-C and other requests to stop are held until a wait, which then ends the processes,
// removes the folder and lets the signal through.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *folder;
    GArray *children;
} Workspace;

Workspace *workspace_new(GError **error);
void workspace_free(Workspace *workspace);

char *workspace_path(const Workspace *workspace, const char *name); // to g_free()

typedef struct {
    const char *const *argv;
    bool in_folder;     // it runs there, and keeps its temporary files there
    const char *output; // a file in the folder takes its output, and it gets no input; NULL shares ours
    int ready_fd;       // given to it as READY_FD, unless 0
} Command;

// 0 if it did not start.
GPid workspace_start(Workspace *workspace, Command command, GError **error);

enum { NO_TIME_LIMIT = 0, TIMED_OUT = -1 };

// Returns the wait status, or TIMED_OUT. Whatever the process started ends with it.
int workspace_wait(Workspace *workspace, GPid process, int seconds);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_free)
