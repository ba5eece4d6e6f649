// Confines the processes of a verdict, for code that is not trusted. docs/sandbox.md says what that means.
//
// The workspace is the only caller. It starts each command through sandbox_command(), and asks
// sandbox_excess() at short intervals whether to end them all.
#pragma once

#include "sandbox/workspace_usage.h"

typedef enum { SANDBOX_NONE, SANDBOX_BUBBLEWRAP, SANDBOX_USER } SandboxKind;

typedef struct {
    SandboxKind kind;
    const char *source; // the file that is graded
    bool with_gpu;      // if the machine has one
} SandboxRequest;

typedef struct Sandbox Sandbox;

// `folder` is the only place where the processes may write.
Sandbox *sandbox_new(const SandboxRequest *request, const char *folder, GError **error);
void sandbox_free(Sandbox *sandbox);

// The command line that runs `argv` confined. It writes a byte to `started_fd` once all guards are in place.
GStrv sandbox_command(const Sandbox *sandbox, const char *const *argv, bool runs_submission, int started_fd);
GStrv sandbox_environment(const Sandbox *sandbox);

// Lets the confined processes use the files that are now in the folder.
void sandbox_hand_over(const Sandbox *sandbox);

// The limit that the processes or the folder are past, in words, or NULL. To g_free().
char *sandbox_excess(const Sandbox *sandbox, const Usage *usage);

// A message from what a command printed when it did not start. To g_free().
char *sandbox_explain_failure(const Sandbox *sandbox, const char *output);

// The wait status of the command itself, from that of its wrapper.
int sandbox_inner_status(int status);
