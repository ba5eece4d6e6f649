#include "sandbox/confine/filter.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

// Calls from here on look absent, and libc then uses older ones that we can inspect. Among them are io_uring,
// clone3, openat2, the new ways to mount, and all of the x32 interface.
enum { FIRST_RECENT_CALL = 424 };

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

static void emit(GArray *program, uint16_t code, uint32_t value, uint8_t skip_if_true, uint8_t skip_if_false)
{
    g_array_append_val(program, ((struct sock_filter){code, skip_if_true, skip_if_false, value}));
}

static void load(GArray *program, size_t offset)
{
    emit(program, BPF_LD | BPF_W | BPF_ABS, offset, 0, 0);
}

static void fail_with(GArray *program, int error)
{
    emit(program, BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error, 0, 0);
}

static void refuse_unknown_calls(GArray *program)
{
    load(program, offsetof(struct seccomp_data, arch));
    emit(program, BPF_JMP | BPF_JEQ | BPF_K, AUDIT_ARCH_X86_64, 1, 0);
    fail_with(program, ENOSYS);
    load(program, offsetof(struct seccomp_data, nr));
    emit(program, BPF_JMP | BPF_JGE | BPF_K, FIRST_RECENT_CALL, 0, 1);
    fail_with(program, ENOSYS);
}

static void refuse_calls(GArray *program, const int *calls, size_t count, int error)
{
    load(program, offsetof(struct seccomp_data, nr));
    for (size_t i = 0; i < count; i++) {
        emit(program, BPF_JMP | BPF_JEQ | BPF_K, calls[i], 0, 1);
        fail_with(program, error);
    }
}

typedef enum { IF_EQUAL, UNLESS_EQUAL } Condition;

// Compares the bits of `mask` in one argument with `value`.
static void refuse_by_argument(GArray *program, int call, int argument, uint32_t mask, Condition condition,
                               uint32_t value)
{
    enum { REST_OF_THIS_RULE = 4 };
    load(program, offsetof(struct seccomp_data, nr));
    emit(program, BPF_JMP | BPF_JEQ | BPF_K, call, 0, REST_OF_THIS_RULE);
    load(program, offsetof(struct seccomp_data, args) + argument * sizeof(uint64_t));
    emit(program, BPF_ALU | BPF_AND | BPF_K, mask, 0, 0);
    emit(program, BPF_JMP | BPF_JEQ | BPF_K, value, condition == UNLESS_EQUAL, condition == IF_EQUAL);
    fail_with(program, EPERM);
}

static void refuse_flags(GArray *program, int call, int argument, uint32_t flags)
{
    refuse_by_argument(program, call, argument, flags, IF_EQUAL, flags);
}

bool filter_install(FilterKind kind)
{
    g_autoptr(GArray) program = g_array_new(FALSE, FALSE, sizeof(struct sock_filter));
    refuse_unknown_calls(program);
    refuse_calls(program, ALWAYS_REFUSED, G_N_ELEMENTS(ALWAYS_REFUSED), EPERM);
    refuse_calls(program, CONNECTING, G_N_ELEMENTS(CONNECTING), ENOENT);
    refuse_flags(program, SYS_clone, 0, CLONE_NEWUSER); // every other namespace needs this one first
    refuse_flags(program, SYS_open, 1, O_TMPFILE);
    refuse_flags(program, SYS_openat, 2, O_TMPFILE);
    if (kind == FILTER_GPU) {
        refuse_by_argument(program, SYS_socket, 0, UINT32_MAX, UNLESS_EQUAL, AF_UNIX);
    } else {
        refuse_calls(program, FOR_THE_DRIVER, G_N_ELEMENTS(FOR_THE_DRIVER), EPERM);
        refuse_calls(program, (const int[]){SYS_ioctl}, 1, ENOTTY); // some of them reserve disk space
        refuse_flags(program, SYS_mmap, 3, MAP_SHARED | MAP_ANONYMOUS);
    }
    if (kind == FILTER_SIMULATION)
        refuse_calls(program, REMOVING_NAMES, G_N_ELEMENTS(REMOVING_NAMES), EPERM);
    emit(program, BPF_RET | BPF_K, SECCOMP_RET_ALLOW, 0, 0);
    struct sock_fprog filter = {program->len, &g_array_index(program, struct sock_filter, 0)};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}
