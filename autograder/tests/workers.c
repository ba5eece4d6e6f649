#include "tests/workers.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#undef _tcase_add_test

enum { TEST_TIMEOUT_SECONDS = 1800, MAX_MESSAGE_BYTES = 1 << 16, MOST_JOBS_ON_THE_GPU = 4 };

typedef struct {
    const Job *job;
    enum { WAITING, RUNNING, ENDED } state;
    pid_t process;
    FILE *output;
    gint64 started_us;
    Tally tally; // which the process writes
} Worker;

// All of the run's processes share this.
static struct {
    atomic_int spare_cores;
    Worker workers[];
} * shared;

static guint worker_count;
static bool gpu_is_present;

bool workers_borrow_core(void)
{
    int spare = shared->spare_cores;
    return spare > 0 && atomic_compare_exchange_strong(&shared->spare_cores, &spare, spare - 1);
}

void workers_return_core(void)
{
    shared->spare_cores++;
}

// ---- In a worker ----

static const Job *own_job;
static int tests_added;

const char *suites_device(void)
{
    return job_uses_gpu(own_job) ? "gpu" : "sim";
}

void suites_add_test(TCase *tests, const TTest *test, int signal, int exit_value, int start, int end)
{
    tests_added += end - start;
    _tcase_add_test(tests, test, signal, exit_value, start, end);
}

// Why the job cannot run on this machine, or NULL. Set-up writes a file for each need that is met.
static char *obstacle_to(const Job *job)
{
    if (job_uses_gpu(job) && !gpu_is_present)
        return g_strdup("it needs a GPU");
    for (guint i = 0; i < job->needs->len; i++) {
        const char *need = job->needs->pdata[i];
        g_autofree char *found = g_strdup_printf(KIT_BUILD "/needs/%s.mk", need);
        if (!g_file_test(found, G_FILE_TEST_EXISTS))
            return g_strdup_printf("it needs what scripts/needs/%s lists, which `make %s` sets up", need,
                                   found);
    }
    return tests_added == 0 ? g_strdup("none of its tests applies to this user or machine") : NULL;
}

static Tally run_job(const Job *job)
{
    own_job = job;
    Suite *suite = suite_create(job->name);
    TCase *tests = tcase_create(job->name);
    tcase_set_timeout(tests, TEST_TIMEOUT_SECONDS);
    job->add_tests(tests);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    g_autofree char *obstacle = obstacle_to(job);
    Tally tally = {0};
    if (obstacle != NULL) {
        printf("%s is skipped: %s.\n", job->name, obstacle);
        tally.skipped = MAX(tests_added, 1);
    } else {
        check_set_max_msg_size(MAX_MESSAGE_BYTES);
        srunner_run_all(runner, CK_NORMAL);
        tally.failed = srunner_ntests_failed(runner);
        tally.passed = srunner_ntests_run(runner) - tally.failed;
    }
    srunner_free(runner);
    return tally;
}

// ---- In the first process ----

// Asked in a child, since CUDA does not survive the forks that Check makes.
static bool has_gpu(void)
{
    int status;
    if (fork() == 0) {
        void *driver = dlopen("libcuda.so.1", RTLD_NOW);
        int (*start)(unsigned) = driver == NULL ? NULL : dlsym(driver, "cuInit");
        _exit(start == NULL || start(0) != 0);
    }
    return wait(&status) > 0 && status == 0;
}

// The worker to start now, or NULL.
static Worker *next_worker(void)
{
    guint running = 0, on_gpu = 0;
    for (const Worker *worker = shared->workers; worker < shared->workers + worker_count; worker++) {
        if (worker->state == RUNNING && worker->job->runs_alone)
            return NULL;
        running += worker->state == RUNNING;
        on_gpu += worker->state == RUNNING && job_uses_gpu(worker->job);
    }
    Worker *alone = NULL;
    for (Worker *worker = shared->workers; worker < shared->workers + worker_count; worker++) {
        if (worker->state != WAITING)
            continue;
        if (worker->job->runs_alone)
            alone = worker;
        else if (running < g_get_num_processors() &&
                 (on_gpu < MOST_JOBS_ON_THE_GPU || !job_uses_gpu(worker->job)))
            return worker;
    }
    return running == 0 ? alone : NULL;
}

static void start_worker(Worker *worker)
{
    worker->state = RUNNING;
    worker->started_us = g_get_monotonic_time();
    worker->output = tmpfile();
    shared->spare_cores--;
    fflush(stdout);
    pid_t process =
        worker->output == NULL || fcntl(fileno(worker->output), F_SETFD, FD_CLOEXEC) != 0 ? -1 : fork();
    if (process < 0)
        g_error("cannot start %s: %s", worker->job->name, g_strerror(errno));
    if (process == 0) {
        dup2(fileno(worker->output), STDOUT_FILENO);
        dup2(fileno(worker->output), STDERR_FILENO);
        worker->tally = run_job(worker->job);
        exit(EXIT_SUCCESS);
    }
    worker->process = process;
}

static double seconds_in(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / G_USEC_PER_SEC;
}

static void end_worker(Worker *worker, int status, const struct rusage *usage)
{
    worker->state = ENDED;
    rewind(worker->output);
    for (int c; (c = getc(worker->output)) != EOF;)
        putchar(c);
    fclose(worker->output);
    if (status != 0) {
        printf("The process of %s failed, with wait status %d.\n", worker->job->name, status);
        worker->tally.failed++;
    }
    if (worker->tally.skipped == 0)
        printf("%s %s in %.1f s, with %.1f s of CPU time.\n", worker->job->name,
               worker->tally.failed == 0 ? "passed" : "FAILED",
               (double)(g_get_monotonic_time() - worker->started_us) / G_USEC_PER_SEC,
               seconds_in(usage->ru_utime) + seconds_in(usage->ru_stime));
    fflush(stdout);
}

// Each worker that ends hands its core to the next, before a test can borrow it.
static bool await_worker(void)
{
    int status;
    struct rusage usage;
    pid_t process = wait4(-1, &status, 0, &usage);
    for (Worker *worker = shared->workers; worker < shared->workers + worker_count; worker++) {
        if (worker->state == RUNNING && worker->process == process) {
            end_worker(worker, status, &usage);
            for (Worker *next; (next = next_worker()) != NULL;)
                start_worker(next);
            shared->spare_cores++;
        }
    }
    return process > 0;
}

Tally workers_run(const GPtrArray *jobs)
{
    gpu_is_present = has_gpu();
    worker_count = jobs->len;
    shared = mmap(NULL, sizeof *shared + worker_count * sizeof(Worker), PROT_READ | PROT_WRITE,
                  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        g_error("cannot map memory: %s", g_strerror(errno));
    for (guint i = 0; i < worker_count; i++)
        shared->workers[i].job = jobs->pdata[i];
    for (Worker *next; (next = next_worker()) != NULL;)
        start_worker(next);
    shared->spare_cores += (int)g_get_num_processors();
    while (await_worker())
        continue;
    Tally total = {0};
    g_autoptr(GString) failures = g_string_new(NULL);
    for (guint i = 0; i < worker_count; i++) {
        total.passed += shared->workers[i].tally.passed;
        total.failed += shared->workers[i].tally.failed;
        total.skipped += shared->workers[i].tally.skipped;
        if (shared->workers[i].tally.failed > 0)
            g_string_append_printf(failures, " %s", shared->workers[i].job->name);
    }
    if (failures->len > 0)
        printf("These failed:%s\n", failures->str);
    return total;
}
