#include "sandbox/confine/filter.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>

// These calls look absent, and libc then uses older ones that we can inspect. Among them are io_uring,
// clone3, openat2 and the new ways to mount. Linux adds about five a year, and 512 to 547 are never used.
enum { FIRST_RECENT_CALL = 424, LAST_RECENT_CALL = 639 };

// clang-format off
static const int ALWAYS_REFUSED[] = {
    // Leaving the process group, by which we measure and end processes; and reaching into other processes.
    SYS_setsid, SYS_setpgid, SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev,
    // Anything in the folder but plain files that we can measure, read and remove.
    SYS_mkdir, SYS_mkdirat, SYS_symlink, SYS_symlinkat, SYS_link, SYS_linkat, SYS_mknod, SYS_mknodat,
    SYS_chmod, SYS_fchmod, SYS_fchmodat, SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr,
    // Storage that belongs to no process and shows in no file's size.
    SYS_fallocate, SYS_msgget, SYS_semget, SYS_mq_open, SYS_add_key, SYS_request_key, SYS_keyctl,
    // Parts of the kernel that no lab needs.
    SYS_unshare, SYS_setns, SYS_mount, SYS_bpf, SYS_perf_event_open, SYS_userfaultfd, SYS_syslog,
};
// clang-format on

// NVIDIA's driver looks for optional services, so these fail as if there were none.
static const int CONNECTING[] = {SYS_connect, SYS_accept, SYS_accept4};

static const int FOR_THE_DRIVER[] = {SYS_socket, SYS_socketpair, SYS_memfd_create, SYS_shmget};

// A file that is open and has no name would escape the limit on disk space.
static const int REMOVING_NAMES[] = {SYS_unlink, SYS_unlinkat, SYS_rename, SYS_renameat, SYS_renameat2};

typedef struct {
    scmp_filter_ctx rules;
    int error; // the first of libseccomp's, which are negative
} Filter;

// Without a condition on its arguments, the call always fails.
static void refuse(Filter *filter, int call, int error, const struct scmp_arg_cmp *condition)
{
    if (filter->error == 0)
        filter->error =
            seccomp_rule_add_array(filter->rules, SCMP_ACT_ERRNO(error), call, condition != NULL, condition);
}

static void refuse_calls(Filter *filter, const int *calls, size_t count, int error)
{
    for (size_t i = 0; i < count; i++)
        refuse(filter, calls[i], error, NULL);
}

static void refuse_flags(Filter *filter, int call, unsigned argument, uint32_t flags)
{
    refuse(filter, call, EPERM, &SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, flags, flags));
}

bool filter_install(FilterKind kind)
{
    Filter filter = {.rules = seccomp_init(SCMP_ACT_ALLOW)};
    filter.error = seccomp_attr_set(filter.rules, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ERRNO(ENOSYS));
    for (int call = FIRST_RECENT_CALL; call <= LAST_RECENT_CALL; call++)
        refuse(&filter, call, ENOSYS, NULL);
    refuse_calls(&filter, ALWAYS_REFUSED, G_N_ELEMENTS(ALWAYS_REFUSED), EPERM);
    refuse_calls(&filter, CONNECTING, G_N_ELEMENTS(CONNECTING), ENOENT);
    refuse_flags(&filter, SYS_clone, 0, CLONE_NEWUSER); // every other namespace needs this one first
    refuse_flags(&filter, SYS_open, 1, O_TMPFILE);
    refuse_flags(&filter, SYS_openat, 2, O_TMPFILE);
    if (kind == FILTER_GPU) {
        refuse(&filter, SYS_socket, EPERM, &SCMP_A0(SCMP_CMP_NE, AF_UNIX));
    } else {
        refuse_calls(&filter, FOR_THE_DRIVER, G_N_ELEMENTS(FOR_THE_DRIVER), EPERM);
        refuse(&filter, SYS_ioctl, ENOTTY, NULL); // some of them reserve disk space
        refuse_flags(&filter, SYS_mmap, 3, MAP_SHARED | MAP_ANONYMOUS);
    }
    if (kind == FILTER_SIMULATION)
        refuse_calls(&filter, REMOVING_NAMES, G_N_ELEMENTS(REMOVING_NAMES), EPERM);
    int error = filter.error != 0 ? filter.error : seccomp_load(filter.rules);
    seccomp_release(filter.rules);
    errno = -error;
    return error == 0;
}
