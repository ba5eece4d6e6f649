#include "batch/slurm.h"

#include "base/kit_paths.h"
#include "batch/graders.h"
#include "batch/progress.h"

#include <string.h>

// MaxArraySize is 1001 unless a site changes it.
enum { MAX_TASKS = 1000, ROUNDS = 3, MAX_POLL_SECONDS = 15, MAX_FAILED_POLLS = 20, NAME_DIGITS = 12 };

typedef struct {
    const Store *store;
    const SlurmOptions *options;
    char *folder;   // of plans, scripts and logs
    char *job_name; // the same for every batch on these results, which is how a later one finds the job
} Cluster;

// What the command printed, or NULL.
static char *ask_slurm(const char *const *argv, GError **error)
{
    g_autofree char *out = NULL, *complaint = NULL;
    int status;
    if (!g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &out, &complaint, &status,
                      NULL))
        refuse(error, "%s cannot be run. --slurm is for a cluster's login node", argv[0]);
    else if (status != 0)
        refuse(error, "%s failed: %s", argv[0], g_strstrip(complaint));
    else
        return g_strstrip(g_steal_pointer(&out));
    return NULL;
}

static char *queued_tasks(const Cluster *cluster, GError **error)
{
    return ask_slurm((const char *[]){"squeue", "--noheader", "--format=%i", "--user", g_get_user_name(),
                                      "--name", cluster->job_name, NULL},
                     error);
}

// Ctrl-C cancels the job. Any other end leaves it running, for the next batch to find.
static void pause_for(const Cluster *cluster, int seconds)
{
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    sigprocmask(SIG_BLOCK, &interrupt, NULL);
    if (sigtimedwait(&interrupt, NULL, &(struct timespec){seconds}) == SIGINT) {
        progress_end();
        g_free(ask_slurm(
            (const char *[]){"scancel", "--user", g_get_user_name(), "--name", cluster->job_name, NULL},
            NULL));
        g_printerr("Interrupted, and the job is cancelled. The same command goes on from here.\n");
        signal(SIGINT, SIG_DFL);
        raise(SIGINT);
    }
    sigprocmask(SIG_UNBLOCK, &interrupt, NULL);
}

// A busy controller fails to answer now and then.
static bool wait_for_tasks(const Cluster *cluster, const GPtrArray *sources, GError **error)
{
    Progress progress = progress_start(sources->len);
    g_autoptr(GPtrArray) pending = store_pending(cluster->store, sources);
    for (int polls = 0, failures = 0;; polls++) {
        pause_for(cluster, MIN(1 + polls / 10, MAX_POLL_SECONDS));
        g_autofree char *queued = queued_tasks(cluster, failures == MAX_FAILED_POLLS ? error : NULL);
        failures = queued == NULL ? failures + 1 : 0;
        if (queued == NULL ? failures > MAX_FAILED_POLLS : queued[0] == '\0') {
            progress_end();
            return queued != NULL;
        }
        g_autoptr(GPtrArray) before = pending;
        pending = store_pending(cluster->store, before);
        progress_show(&progress, sources->len - pending->len);
    }
}

static char *plan_path(const Store *store, const char *name)
{
    return g_strdup_printf("%s/slurm/%s.json", store->folder, name);
}

// Sources are dealt to the tasks in turn.
static bool write_plan(const Store *store, const char *name, const GPtrArray *sources, guint tasks,
                       GError **error)
{
    json_t *chunks = json_array();
    for (guint i = 0; i < sources->len; i++) {
        if (i < tasks)
            json_array_append_new(chunks, json_array());
        json_array_append_new(json_array_get(chunks, i % tasks), json_string(sources->pdata[i]));
    }
    g_autoptr(json_t) plan =
        json_pack("{si ss so}", "format", BATCH_FORMAT, "kit", store->course->kit_hash, "tasks", chunks);
    g_autofree char *path = plan_path(store, name);
    return file_save_json(path, plan, error);
}

// A task starts in the folder of its plan, two below the results.
static char *task_command(const Store *store, const char *plan_name)
{
    g_autofree char *command = kit_command_path(), *quoted = g_shell_quote(command);
    return g_strdup_printf("--wrap=exec %s batch %s --out ../.. --device %s --task %s", quoted,
                           store->course->name, store->device, plan_name);
}

static bool submit(const Cluster *cluster, const GPtrArray *sources, const char *plan_name, GError **error)
{
    const SlurmOptions *options = cluster->options;
    guint tasks = CLAMP((sources->len + options->chunk - 1) / options->chunk, 1, MAX_TASKS);
    g_autoptr(GPtrArray) argv = g_ptr_array_new_with_free_func(g_free);
    texts_add(argv, "sbatch");
    if (strcmp(cluster->store->device, "gpu") == 0)
        texts_add(argv, "--gres=gpu:1");
    texts_add_all(argv, (const char *const *)options->sbatch_flags);
    texts_add(argv, "--parsable");
    texts_add(argv, "--job-name=%s", cluster->job_name);
    texts_add(argv, "--array=0-%u%%%u", tasks - 1, options->throttle > 0 ? (guint)options->throttle : tasks);
    texts_add(argv, "--chdir=%s", cluster->folder);
    texts_add(argv, "--output=%s-%%a.log", plan_name);
    g_ptr_array_add(argv, task_command(cluster->store, plan_name));
    g_ptr_array_add(argv, NULL);
    g_autofree char *job = write_plan(cluster->store, plan_name, sources, tasks, error)
                               ? ask_slurm((const char *const *)argv->pdata, error)
                               : NULL;
    if (job != NULL)
        g_printerr("Slurm job %s: %u files in %u tasks.\n", job, sources->len, tasks);
    return job != NULL;
}

static bool refuse_with_log(const Cluster *cluster, const char *plan_name, GError **error)
{
    g_autofree char *path = g_strdup_printf("%s/%s-0.log", cluster->folder, plan_name), *log = NULL;
    if (!g_file_get_contents(path, &log, NULL, NULL))
        return refuse(error, "the tasks graded nothing and wrote no log. Can the nodes reach %s?",
                      cluster->folder);
    return refuse(error, "the tasks graded nothing. %s says:\n%s", path, g_strstrip(log));
}

// What is still left at the end is reported as the kit's failure, unless no task ever got as far as a report.
static bool run_rounds(const Cluster *cluster, const GPtrArray *sources, GError **error)
{
    g_autofree char *plan_name = NULL;
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GPtrArray) pending = store_pending(cluster->store, sources);
        if (pending->len == 0)
            return true;
        g_free(plan_name);
        plan_name = g_uuid_string_random();
        if (!submit(cluster, pending, plan_name, error) || !wait_for_tasks(cluster, pending, error))
            return false;
    }
    g_autoptr(GPtrArray) left = store_pending(cluster->store, sources);
    g_autoptr(Verdict) first = store_verdict(cluster->store, sources->pdata[0]);
    return left->len < sources->len || first->report != NULL || refuse_with_log(cluster, plan_name, error);
}

bool slurm_run(const Store *store, const GPtrArray *sources, const SlurmOptions *options, GError **error)
{
    g_autofree char *folder = g_build_filename(store->folder, "slurm", NULL),
                    *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, folder, -1),
                    *job_name = g_strdup_printf("streamlab-%.*s", NAME_DIGITS, hash);
    Cluster cluster = {store, options, folder, job_name};
    g_autofree char *earlier = queued_tasks(&cluster, error);
    if (earlier == NULL)
        return false;
    if (earlier[0] != '\0')
        g_printerr("Waiting for the job that an earlier batch left, %s.\n", job_name);
    return (earlier[0] == '\0' || wait_for_tasks(&cluster, sources, error)) &&
           run_rounds(&cluster, sources, error);
}

static guint64 number_from_slurm(const char *variable, guint64 otherwise)
{
    const char *text = g_getenv(variable);
    guint64 number;
    return text != NULL && g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT, &number, NULL) ? number
                                                                                             : otherwise;
}

bool slurm_run_task(const Store *store, const char *plan_name, GError **error)
{
    g_autofree char *path = plan_path(store, plan_name);
    g_autoptr(json_t) plan = json_load_file(path, 0, NULL);
    const json_t *chunk =
        json_array_get(json_object_get(plan, "tasks"), number_from_slurm("SLURM_ARRAY_TASK_ID", MAX_TASKS));
    if (chunk == NULL)
        return refuse(error, "--task is for the job array that --slurm submits");
    if (strcmp(json_text(plan, "kit"), store->course->kit_hash) != 0)
        return refuse(error, "the kit or the toolkit on this node is not the one that submitted the job");
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(chunk); i++)
        g_ptr_array_add(sources, (gpointer)json_string_value(json_array_get(chunk, i)));
    g_autoptr(GPtrArray) pending = store_pending(store, sources); // a task that is requeued has done some
    guint64 cores = number_from_slurm("SLURM_CPUS_PER_TASK", 1);
    return graders_run(store, pending, MAX(cores, 1), error);
}
