#include "sandbox/sandbox.h"

#include "base/each.h"
#include "base/kit_paths.h"
#include "base/paths.h"
#include "base/text.h"
#include "base/tools.h"
#include "sandbox/sandbox_limits.h"
#include "sandbox/sandbox_view.h"
#include "trace/protocol.h"

#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

// Debian and systemd give these to no account, and a container with 65,536 ids still has them.
enum { FIRST_SPARE_USER = 60578, LAST_SPARE_USER = 61183 };

#define CANNOT_START "the sandbox cannot start: "

struct Sandbox {
    SandboxKind kind;
    char *folder;
    bool with_gpu;
    SandboxLimits limits;
    uid_t user;         // 0 to stay who we are
    int user_claim;     // a socket, or -1
    GPtrArray *wrapper; // bubblewrap and its arguments, or nothing
};

G_GNUC_PRINTF(2, 3) static bool refuse(GError **error, const char *format, ...)
{
    g_autofree char *message = TEXT_FORMAT(format);
    g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, CANNOT_START "%s", message);
    return false;
}

// Each sandbox has a user to itself, so that none can signal another or use up its processes. The claim is a
// socket's abstract name, which the kernel gives back however we end.
static bool claim_user(Sandbox *sandbox, GError **error)
{
    sandbox->user_claim = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    for (uid_t user = FIRST_SPARE_USER; user <= LAST_SPARE_USER; user++) {
        struct sockaddr_un name = {AF_UNIX};
        g_snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "streamlab-user-%u", user);
        if (getpwuid(user) == NULL && bind(sandbox->user_claim, (struct sockaddr *)&name, sizeof name) == 0) {
            sandbox->user = user;
            return true;
        }
    }
    return refuse(error, "no user id from %d to %d is free. Grade fewer files at once.", FIRST_SPARE_USER,
                  LAST_SPARE_USER);
}

// Root needs no user namespace: it builds the sandbox with its own rights, and `confine` then gives them up.
static bool prepare_bubblewrap(Sandbox *sandbox, const char *source, GError **error)
{
    static const char *const isolation[] = {"--unshare-pid", "--unshare-net", "--unshare-ipc",
                                            "--unshare-uts", "--as-pid-1",    "--die-with-parent"};
    char *program = g_find_program_in_path("bwrap");
    if (program == NULL)
        return refuse(error, "there is no `bwrap` on PATH. Install bubblewrap, with `apt-get install "
                             "bubblewrap` or from conda-forge.");
    g_ptr_array_add(sandbox->wrapper, program);
    for (size_t i = 0; i < G_N_ELEMENTS(isolation); i++)
        g_ptr_array_add(sandbox->wrapper, g_strdup(isolation[i]));
    if (sandbox->user == 0)
        texts_add(sandbox->wrapper, "--unshare-user");
    sandbox_view_add(sandbox->wrapper, sandbox->folder, source, sandbox->with_gpu);
    return true;
}

// A header that the sandbox's user cannot read would look like the submission's compile error.
static bool headers_are_public(GError **error)
{
    g_autofree char *sources = kit_source_path("", NULL);
    g_autoptr(GPtrArray) paths = paths_matching(sources, "{kernels,kernels/*.{h,cuh},labs/*/*.{h,cuh}}");
    FOR_EACH_POINTER (const char, path, paths) {
        struct stat status;
        if (stat(path, &status) == 0 && (status.st_mode & S_IROTH) == 0)
            return refuse(error, "let all users read the kit, since they cannot read %s", path);
    }
    return true;
}

static bool prepare(Sandbox *sandbox, const char *source, GError **error)
{
    g_autofree char *problem = sandbox_limits_read(&sandbox->limits);
    if (problem != NULL)
        return refuse(error, "%s", problem);
    if (geteuid() == 0 && !(headers_are_public(error) && claim_user(sandbox, error)))
        return false;
    if (sandbox->kind == SANDBOX_BUBBLEWRAP)
        return prepare_bubblewrap(sandbox, source, error);
    return sandbox->user != 0 ||
           refuse(error, "only root can use `--sandbox user`. Use `--sandbox bubblewrap`.");
}

Sandbox *sandbox_new(const SandboxRequest *request, const char *folder, GError **error)
{
    Sandbox *sandbox = g_new(Sandbox, 1);
    *sandbox = (Sandbox){request->kind, g_strdup(folder), request->with_gpu && sandbox_view_has_gpu(),
                         .user_claim = -1, .wrapper = g_ptr_array_new_with_free_func(g_free)};
    if (!prepare(sandbox, request->source, error))
        g_clear_pointer(&sandbox, sandbox_free);
    return sandbox;
}

void sandbox_free(Sandbox *sandbox)
{
    if (sandbox->user_claim >= 0)
        close(sandbox->user_claim);
    g_ptr_array_unref(sandbox->wrapper);
    g_free(sandbox->folder);
    g_free(sandbox);
}

// Before Linux 5.14 the kernel's cap on processes counts all of a user's, in the sandbox or not.
static bool kernel_can_cap_processes(const Sandbox *sandbox)
{
    struct utsname system;
    return sandbox->user != 0 || (uname(&system) == 0 && strverscmp(system.release, "5.14") >= 0);
}

GStrv sandbox_command(const Sandbox *sandbox, const char *const *argv, bool runs_submission, int started_fd)
{
    GPtrArray *command = g_ptr_array_new();
    FOR_EACH_POINTER (const char, argument, sandbox->wrapper)
        g_ptr_array_add(command, g_strdup(argument));
    g_ptr_array_add(command, kit_library_path("confine", NULL));
    texts_add(command, "--folder=%s", sandbox->folder);
    texts_add(command, "--started=%d", started_fd);
    texts_add(command, "--user=%u", sandbox->user);
    texts_add(command, "--seconds=%d", sandbox->limits.seconds);
    texts_add(command, "--memory=%d", sandbox->limits.memory_mib);
    texts_add(command, "--disk=%d", sandbox->limits.disk_mib);
    if (kernel_can_cap_processes(sandbox))
        texts_add(command, "--processes=%d", sandbox->limits.processes);
    if (!runs_submission || sandbox->with_gpu)
        g_ptr_array_add(command, g_strdup(runs_submission ? "--gpu" : "--tool"));
    if (sandbox->kind == SANDBOX_USER) {
        g_autofree char *solutions = kit_source_path("solutions", NULL);
        texts_add(command, "--secret=%s", solutions);
    }
    texts_add_all(command, argv);
    g_ptr_array_add(command, NULL);
    return (GStrv)g_ptr_array_free(command, FALSE);
}

GStrv sandbox_environment(const Sandbox *sandbox)
{
    static const char *const kept[] = {"LD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"};
    g_autofree char *compilers = g_path_get_dirname(TOOL_HOST_CXX),
                    *binutils = g_path_get_dirname(TOOL_LINKER),
                    *path = g_strjoin(":", compilers, binutils, "/usr/bin", "/bin", NULL);
    GStrv environment = g_environ_setenv(NULL, "PATH", path, TRUE);
    environment = g_environ_setenv(environment, "TMPDIR", sandbox->folder, TRUE);
    environment = g_environ_setenv(environment, "LC_ALL", "C", TRUE);
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        if (g_getenv(kept[i]) != NULL)
            environment = g_environ_setenv(environment, kept[i], g_getenv(kept[i]), TRUE);
    return environment;
}

// A failure shows when `confine` cannot enter the folder.
void sandbox_hand_over(const Sandbox *sandbox)
{
    if (sandbox->user == 0 || lchown(sandbox->folder, sandbox->user, sandbox->user) != 0)
        return;
    g_autoptr(GDir) folder = g_dir_open(sandbox->folder, 0, NULL);
    for (const char *name; folder != NULL && (name = g_dir_read_name(folder)) != NULL;) {
        g_autofree char *path = g_build_filename(sandbox->folder, name, NULL);
        G_GNUC_UNUSED int gone_meanwhile = lchown(path, sandbox->user, sandbox->user);
    }
}

char *sandbox_excess(const Sandbox *sandbox, const Usage *usage)
{
    return sandbox_limits_excess(&sandbox->limits, usage, sandbox->folder);
}

char *sandbox_explain_failure(const Sandbox *sandbox, const char *output)
{
    g_autofree char *cause = g_strchomp(text_printable(output, -1));
    const char *advice =
        !g_str_has_prefix(cause, "bwrap: ") ? ""
        : g_str_has_prefix(cause, "bwrap: execvp") || g_str_has_prefix(cause, "bwrap: Can't find source")
            ? "\nRun `make` to set the tools up again."
        : sandbox->user == 0
            ? "\nbubblewrap needs user namespaces. Ask an administrator to allow them: see "
              "user.max_user_namespaces and kernel.apparmor_restrict_unprivileged_userns in docs/sandbox.md."
            : "\nIn a container, bubblewrap needs the right to make namespaces. Without it, use `--sandbox "
              "user`: see docs/sandbox.md.";
    return g_strconcat(CANNOT_START, cause, advice, NULL);
}

// `confine` reports a signal as a shell does.
int sandbox_inner_status(int status)
{
    int signal = WIFEXITED(status) ? WEXITSTATUS(status) - TOOL_SIGNALLED : 0;
    return signal > 0 && signal < NSIG ? W_EXITCODE(0, signal) : status;
}
