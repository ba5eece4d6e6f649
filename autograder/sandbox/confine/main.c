// The first program in a sandbox. Its child gives up its rights for good, says so, and becomes the command.
//
// `streamlab` watches the limits from outside, and names the one that is passed. The kernel's caps here lie
// above those, and hold between two of its samples.
#include "sandbox/confine/filter.h"
#include "trace/protocol.h"

#include <err.h>
#include <fcntl.h>
#include <glib.h>
#include <grp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OPEN_FILES = 1024, ROOM_FOR_STACKS_MIB = 4 << 10, ADDRESS_SPACE_MIB = 64 << 10 };

static char *folder, *secret;
static int started_fd, user, seconds, memory_mib, disk_mib, processes;
static gboolean is_tool, with_gpu;

static const GOptionEntry OPTIONS[] = {
    {"folder", 0, 0, G_OPTION_ARG_FILENAME, &folder, "where the command runs", "PATH"},
    {"started", 0, 0, G_OPTION_ARG_INT, &started_fd, "gets a byte once all guards are in place", "FD"},
    {"user", 0, 0, G_OPTION_ARG_INT, &user, "the user and group to become; 0 to stay", "ID"},
    {"secret", 0, 0, G_OPTION_ARG_FILENAME, &secret, "a folder that must be closed to that user", "PATH"},
    {"seconds", 0, 0, G_OPTION_ARG_INT, &seconds, "the limit on time", "N"},
    {"memory", 0, 0, G_OPTION_ARG_INT, &memory_mib, "on memory", "MIB"},
    {"disk", 0, 0, G_OPTION_ARG_INT, &disk_mib, "on files", "MIB"},
    {"processes", 0, 0, G_OPTION_ARG_INT, &processes, "on processes and threads; 0 for no cap", "N"},
    {"tool", 0, 0, G_OPTION_ARG_NONE, &is_tool, "the command is the compiler or the linker", NULL},
    {"gpu", 0, 0, G_OPTION_ARG_NONE, &with_gpu, "the command may use NVIDIA's driver", NULL},
    {0},
};

static void end_group(G_GNUC_UNUSED int signal)
{
    kill(0, SIGKILL);
}

// The first process of a namespace takes the others with it. Anywhere else it has to see to that.
static void end_all_with_parent(void)
{
    if (getpid() == 1)
        return;
    if (getpgrp() != getpid())
        errx(EXIT_FAILURE, "it must lead its process group");
    signal(SIGUSR1, end_group);
    prctl(PR_SET_PDEATHSIG, SIGUSR1);
}

// Only the child returns. The parent has no filter, so even its own user must not reach its memory.
static void supervise(void)
{
    end_all_with_parent();
    prctl(PR_SET_DUMPABLE, 0);
    pid_t child = fork(), ended;
    if (child == 0)
        return;
    close(started_fd);
    int status;
    while ((ended = wait(&status)) > 0)
        if (ended == child)
            _exit(shell_status(status));
    err(EXIT_FAILURE, "cannot start a process");
}

// If the machine runs out of memory all the same, the kernel should pick one of our processes.
static void volunteer_for_killing(void)
{
    int fd = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    G_GNUC_UNUSED ssize_t written = write(fd, "1000", strlen("1000"));
    close(fd);
}

static void become_user(void)
{
    if (setgroups(0, NULL) != 0 || setgid(user) != 0 || setuid(user) != 0)
        err(EXIT_FAILURE, "grade as an ordinary user, since root here cannot become user %d", user);
}

static void check_access(const char *program)
{
    if (chdir(folder) != 0)
        err(EXIT_FAILURE, "set TMPDIR to a folder that all users can enter, since user %d cannot use %s",
            getuid(), folder);
    if (access(program, X_OK) != 0)
        err(EXIT_FAILURE,
            "run `make`, and let all users read the kit and its tools, since user %d cannot run %s", getuid(),
            program);
    if (secret != NULL && access(secret, X_OK) == 0)
        errx(EXIT_FAILURE, "any user can read the solutions. Close them with: chmod go-rwx %s", secret);
}

// A cap that is already lower stays.
static void cap(int resource, rlim_t most)
{
    struct rlimit limit;
    getrlimit(resource, &limit);
    limit.rlim_cur = limit.rlim_max = MIN(limit.rlim_max, most);
    if (setrlimit(resource, &limit) != 0)
        err(EXIT_FAILURE, "cannot set a limit");
}

static void set_caps(void)
{
    cap(RLIMIT_CORE, 0);
    cap(RLIMIT_NOFILE, OPEN_FILES);
    cap(RLIMIT_CPU, 2 * (rlim_t)seconds);
    cap(RLIMIT_FSIZE, ((rlim_t)disk_mib << 20) + 1);
    if (processes != 0)
        cap(RLIMIT_NPROC, 2 * (rlim_t)processes);
#ifndef __SANITIZE_ADDRESS__ // which, like the driver, reserves terabytes
    if (!with_gpu) {
        cap(RLIMIT_DATA, ((rlim_t)memory_mib + ROOM_FOR_STACKS_MIB) << 20);
        cap(RLIMIT_AS, ((rlim_t)memory_mib + ADDRESS_SPACE_MIB) << 20);
    }
#endif
}

int main(int argc, char **argv)
{
    g_autoptr(GOptionContext) options = g_option_context_new("COMMAND ARGUMENTS");
    g_option_context_add_main_entries(options, OPTIONS, NULL);
    g_option_context_set_strict_posix(options, TRUE);
    if (!g_option_context_parse(options, &argc, &argv, NULL) || folder == NULL || argc < 2)
        errx(EXIT_FAILURE, "this program is run by streamlab");
    volunteer_for_killing();
    supervise();
    if (user != 0)
        become_user();
    check_access(argv[1]);
    set_caps();
    if (!filter_install(is_tool ? FILTER_TOOL : with_gpu ? FILTER_GPU : FILTER_SIMULATION))
        err(EXIT_FAILURE, "it needs a kernel with seccomp filters");
    if (write(started_fd, "", 1) != 1 || close(started_fd) != 0)
        return EXIT_FAILURE;
    execv(argv[1], argv + 1);
    warn("cannot run %s", argv[1]);
    return TOOL_NOT_FOUND;
}
