// However judging goes wrong, the supervisor is left to say so.
#include "tests/suites.h"

#include "sandbox/supervisor.h"
#include "sandbox/workspace.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MIB = 1 << 20 };

static void crash(void)
{
    signal(SIGSEGV, SIG_DFL); // past a sanitizer's handler
    raise(SIGSEGV);
}

static void get_killed(void)
{
    raise(SIGKILL);
}

static void spin(void)
{
    for (volatile bool forever = true; forever;)
        continue;
}

static void fill_memory(void)
{
    enum { BYTES = 400 * MIB };
    static void *volatile kept;
    kept = memset(g_malloc(BYTES), 1, BYTES);
    pause();
    g_free(kept);
}

#ifndef __SANITIZE_ADDRESS__
static void exhaust_memory_in(size_t block_bytes)
{
    setrlimit(RLIMIT_DATA, &(struct rlimit){100L * MIB, 100L * MIB});
    for (void **latest = NULL;;) {
        void *volatile *block = g_malloc(block_bytes);
        *block = latest;
        latest = (void **)block;
    }
}

static void exhaust_memory_in_crumbs(void)
{
    exhaust_memory_in(sizeof(void *));
}

static void exhaust_memory_at_once(void)
{
    exhaust_memory_in(200L * MIB);
}
#endif

static const struct {
    void (*happen)(void);
    const char *reason;
} MISHAPS[] = {
    {crash, "internal error: the kit crashed (Segmentation fault)"},
    {get_killed, "did memory run out?"},
    {spin, "takes more than 1 seconds"},
    {fill_memory, "takes more than 300 MiB"},
#ifndef __SANITIZE_ADDRESS__
    {exhaust_memory_in_crumbs, "memory ran out"},
    {exhaust_memory_at_once, "memory ran out"},
#endif
};

START_TEST(a_mishap_is_named)
{
    g_autoptr(Workspace) workspace = workspace_new(NULL);
    g_autofree char *reason = supervisor_start(&(JudgeCaps){MISHAPS[_i].happen == spin ? 1 : 60, 300});
    if (reason == NULL) {
        MISHAPS[_i].happen();
        _exit(1);
    }
    ck_assert_ptr_nonnull(strstr(reason, MISHAPS[_i].reason));
}
END_TEST

// The wait status of a supervised process that asks its supervisor to stop, or else exits with 3.
static int supervised_status(bool asks_to_stop)
{
    pid_t supervisor = fork();
    if (supervisor == 0) {
        Workspace *workspace = workspace_new(NULL);
        if (supervisor_start(NULL) != NULL)
            _exit(1);
        workspace_free(workspace);
        if (asks_to_stop && kill(getppid(), SIGTERM) == 0)
            pause();
        _exit(3);
    }
    int status = 0;
    waitpid(supervisor, &status, 0);
    return status;
}

START_TEST(otherwise_it_ends_as_its_child_does)
{
    signal(SIGTERM, SIG_DFL); // not Check's handler
    ck_assert_int_eq(supervised_status(false), W_EXITCODE(3, 0));
    ck_assert_int_eq(supervised_status(true), W_EXITCODE(0, SIGTERM));
}
END_TEST

KIT_SUITE(supervisor)
{
    tcase_add_loop_test(tests, a_mishap_is_named, 0, G_N_ELEMENTS(MISHAPS));
    tcase_add_test(tests, otherwise_it_ends_as_its_child_does);
}
