#include "batch/graders.h"

#include "base/kit_paths.h"
#include "base/paths.h"
#include "batch/progress.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// In a grader's folder.
#define REPORT_FILE "report.json"
#define PAGE_FILE "feedback.html"
#define TEXT_FILE "feedback.txt"

typedef struct {
    GPid process;
    const char *source; // NULL for the trial of the lab's own file
    char *folder;
} Grader;

typedef struct {
    const Store *store;
    GPtrArray *running; // the trial is first, until it has passed
    sigset_t signals;   // held back, and waited for
    int stop_signal;
    guint done;
} Pool;

static char *scratch_path(const Store *store, const char *name)
{
    return g_build_filename(store->folder, "scratch", name, NULL);
}

void graders_tidy(const Store *store)
{
    g_autofree char *scratch = scratch_path(store, NULL);
    folder_remove(scratch);
}

// A grader that is told to end takes its own processes and files with it.
static void grader_free(gpointer data)
{
    Grader *grader = data;
    if (grader->process != 0) {
        kill(grader->process, SIGTERM);
        waitpid(grader->process, NULL, 0);
    }
    folder_remove(grader->folder);
    g_free(grader->folder);
    g_free(grader);
}

static void set_up_grader(gpointer signals)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    sigprocmask(SIG_UNBLOCK, signals, NULL);
    int text = open(TEXT_FILE, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    dup2(text, STDOUT_FILENO);
    dup2(text, STDERR_FILENO);
}

// Set-up may have installed bubblewrap in a folder that is not on PATH.
static GStrv grader_environment(void)
{
    GStrv environment = g_get_environ();
#ifdef BWRAP_FOLDER
    g_autofree char *path =
        g_strjoin(":", g_getenv("PATH") != NULL ? g_getenv("PATH") : "/usr/bin", BWRAP_FOLDER, NULL);
    environment = g_environ_setenv(environment, "PATH", path, TRUE);
#endif
    return environment;
}

// The file is always called labN.cu, so a verdict holds nothing of who handed it in.
static bool start_grader(Pool *pool, const char *source, const char *code, GError **error)
{
    const Course *course = pool->store->course;
    g_autofree char *name = g_uuid_string_random(), *command = kit_command_path();
    Grader *grader = g_new(Grader, 1);
    *grader = (Grader){0, source, scratch_path(pool->store, name)};
    g_ptr_array_add(pool->running, grader);
    g_autofree char *file = g_build_filename(grader->folder, course->file, NULL);
    const char *argv[] = {command,     "grade",      course->name, course->file,
                          "--sandbox", "bubblewrap", "--device",   pool->store->device,
                          "--json",    REPORT_FILE,  "--html",     PAGE_FILE,
                          NULL};
    g_auto(GStrv) environment = grader_environment();
    return file_save(file, code, -1, error) &&
           g_spawn_async(grader->folder, (char **)argv, environment, G_SPAWN_DO_NOT_REAP_CHILD, set_up_grader,
                         &pool->signals, &grader->process, error);
}

static char *read_output(const Grader *grader, const char *name)
{
    g_autofree char *path = g_build_filename(grader->folder, name, NULL);
    return text_of_file(path);
}

// The report counts only if the grader ended as it says: one that could not write its other files did not.
static Verdict *verdict_of(const Grader *grader, int status)
{
    g_autofree char *json = read_output(grader, REPORT_FILE), *text = read_output(grader, TEXT_FILE),
                    *html = read_output(grader, PAGE_FILE);
    g_autoptr(json_t) report = json_loads(json, 0, NULL);
    bool whole =
        WIFEXITED(status) && report != NULL && json_int(report, "exit_status") == WEXITSTATUS(status);
    g_autofree char *problem =
        WIFEXITED(status)
            ? g_strdup_printf("the grader ended with status %d: %s", WEXITSTATUS(status), text)
            : g_strdup_printf("the grader was ended by a signal (%s)", g_strsignal(WTERMSIG(status)));
    return verdict_new(whole ? report : NULL, text, html, problem);
}

static bool passes_trial(const Course *course, const Verdict *verdict, GError **error)
{
    if (verdict->status != STATUS_GRADED)
        return refuse(error, "nothing was graded, since the lab's own file cannot be graded here: %s",
                      verdict->detail);
    return course->solution == NULL || json_int(verdict->report, "exit_status") == 0 ||
           refuse(error, "nothing was graded, since the lab's solution loses points here:\n%s",
                  verdict->text);
}

// Takes the verdicts of the graders that have ended. `ended` says whether there was one.
static bool collect(Pool *pool, bool *ended, GError **error)
{
    for (guint i = 0; i < pool->running->len;) {
        Grader *grader = pool->running->pdata[i];
        int status;
        if (waitpid(grader->process, &status, WNOHANG) != grader->process) {
            if (grader->source == NULL)
                break;
            i++;
            continue;
        }
        grader->process = 0;
        *ended = true;
        g_autoptr(Verdict) verdict = verdict_of(grader, status);
        if (grader->source == NULL ? !passes_trial(pool->store->course, verdict, error)
                                   : !store_add_verdict(pool->store, grader->source, verdict, error))
            return false;
        pool->done += grader->source != NULL;
        g_ptr_array_remove_index(pool->running, i);
    }
    return true;
}

static bool wait_for_one(Pool *pool, GError **error)
{
    for (bool ended = false; !ended;) {
        int signal = sigwaitinfo(&pool->signals, NULL);
        if (signal > 0 && signal != SIGCHLD) {
            pool->stop_signal = signal;
            return refuse(error, "interrupted");
        }
        if (!collect(pool, &ended, error))
            return false;
    }
    return true;
}

static bool run_pool(Pool *pool, const GPtrArray *sources, guint jobs, GError **error)
{
    const Course *course = pool->store->course;
    Progress progress = progress_start(sources->len);
    if (!start_grader(pool, NULL, course->solution != NULL ? course->solution : course->skeleton, error))
        return false;
    for (guint next = 0; pool->done < sources->len || pool->running->len > 0;) {
        for (; next < sources->len && pool->running->len < jobs; next++) {
            g_autofree char *code = store_source(pool->store, sources->pdata[next], error);
            if (code == NULL || !start_grader(pool, sources->pdata[next], code, error))
                return false;
        }
        progress_show(&progress, pool->done);
        if (!wait_for_one(pool, error))
            return false;
    }
    return true;
}

bool graders_run(const Store *store, const GPtrArray *sources, guint jobs, GError **error)
{
    Pool pool = {store, g_ptr_array_new_with_free_func(grader_free), stop_signals()};
    signal(SIGCHLD, SIG_DFL);
    sigaddset(&pool.signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &pool.signals, NULL);
    bool completed = run_pool(&pool, sources, jobs, error);
    g_ptr_array_unref(pool.running);
    progress_end();
    if (pool.stop_signal != 0) {
        g_printerr("Interrupted. The same command goes on from here.\n");
        raise(pool.stop_signal);
    }
    sigprocmask(SIG_UNBLOCK, &pool.signals, NULL);
    return completed;
}
