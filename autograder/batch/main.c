// streamlab batch: a course platform's download in, an importable gradebook out.
//
//     download -> roster -> store -> graders, here or under Slurm -> store -> grades, feedback, pages
//
// All that the instructor gave is checked before anything is graded. Only the store is written while grading
// goes on; the rest of the results is made from it at the end.
#include "batch/class_page.h"
#include "batch/copies.h"
#include "batch/download.h"
#include "batch/feedback.h"
#include "batch/gradebook.h"
#include "batch/graders.h"
#include "batch/grades.h"
#include "batch/overrides.h"
#include "batch/replay.h"
#include "batch/settings.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    const Settings *settings;
    const Results *results;
    Roster *roster;
    Gradebook *gradebook; // or NULL
} Batch;

static bool read_class(const Batch *batch, GError **error)
{
    const Settings *settings = batch->settings;
    g_autoptr(GHashTable) known_ids =
        batch->gradebook != NULL ? gradebook_ids(batch->gradebook) : text_set_new();
    g_autofree char *gradebook = settings->gradebook == NULL ? NULL : realpath(settings->gradebook, NULL),
                    *overrides = g_build_filename(batch->results->folder, OVERRIDES_FILE, NULL);
    Download download = {settings->operands[1], settings->layout,
                         (const char *[]){batch->results->folder, gradebook, NULL}, known_ids};
    if (!download_read(&download, batch->roster, error) ||
        (batch->gradebook != NULL && !gradebook_match(batch->gradebook, batch->roster, error)))
        return false;
    roster_choose(batch->roster);
    return overrides_apply(overrides, batch->roster, error);
}

// Each grader has a context of its own on the card, and many of them only slow each other down.
static guint default_jobs(const Store *store)
{
    enum { MAX_GPU_JOBS = 4 };
    return MIN(g_get_num_processors(), g_str_equal(store->device, "gpu") ? MAX_GPU_JOBS : G_MAXUINT);
}

static bool grade_class(const Batch *batch, GError **error)
{
    const Settings *settings = batch->settings;
    const Store *store = batch->roster->store;
    g_autoptr(GPtrArray) sources = roster_sources(batch->roster);
    g_autoptr(GPtrArray) pending = store_pending(store, sources);
    g_printerr("%s: %u students, %u different files, %u to grade.\n", store->course->name,
               batch->roster->students->len, sources->len, pending->len);
    guint jobs = settings->jobs > 0 ? (guint)settings->jobs : default_jobs(store);
    if (pending->len > 0 && !(settings->on_slurm ? slurm_run(store, pending, &settings->slurm, error)
                                                 : graders_run(store, pending, jobs, error)))
        return false;
    graders_tidy(store);
    roster_score(batch->roster);
    return true;
}

// An earlier batch's copy must not be left to be imported with its old scores.
static bool save_gradebook(const Batch *batch, GError **error)
{
    g_autofree char *path = g_build_filename(batch->results->folder, GRADEBOOK_FILE, NULL);
    if (batch->gradebook != NULL)
        return gradebook_save(batch->gradebook, batch->roster, path, error);
    if (unlink(path) == 0)
        roster_warn(batch->roster,
                    "the last batch's " GRADEBOOK_FILE " is removed; --gradebook writes it anew");
    return true;
}

static bool save_results(const Batch *batch, GError **error)
{
    g_autoptr(GPtrArray) copies = copies_find(batch->roster);
    g_autofree char *copies_path = g_build_filename(batch->results->folder, COPIES_FILE, NULL),
                    *page_path = g_build_filename(batch->results->folder, CLASS_PAGE_FILE, NULL);
    if (copies->len > 0)
        printf("Groups of equal files: %u. " COPIES_FILE " lists them.\n", copies->len);
    return save_gradebook(batch, error) && feedback_save(batch->results, batch->roster, error) &&
           copies_save(copies, copies_path, error) &&
           class_page_save(batch->roster, copies, page_path, error) &&
           grades_save(batch->results, batch->roster, error);
}

static bool summarise(const Batch *batch, GError **error)
{
    const Roster *roster = batch->roster;
    guint failures = 0;
    FOR_EACH_POINTER (const Student, student, roster->students) {
        failures += student->status == STATUS_KIT_FAILURE;
        if (student->status == STATUS_NEEDS_PERSON || student->status == STATUS_KIT_FAILURE)
            printf("%s: %s (%s): %s\n", STATUS_NAMES[student->status], student->name, student->id,
                   student->detail->str);
    }
    FOR_EACH_POINTER (const char, warning, roster->warnings)
        puts(warning);
    g_autofree char *statuses = class_statuses(roster);
    printf("Students: %s.\nIn %s: " GRADES_FILE ", %s" CLASS_PAGE_FILE " and " FEEDBACK_FOLDER "/.\n",
           statuses, batch->settings->out, batch->gradebook != NULL ? GRADEBOOK_FILE ", " : "");
    return failures == 0 ||
           refuse(error, "the kit failed on %u of them. The same command tries those again", failures);
}

static bool check_input(const Results *results, const char *path, GError **error)
{
    return path == NULL || !results_own(results, path) ||
           refuse(error, "%s is among what the batch writes. Move it, or choose another --out", path);
}

static bool run_batch(const Settings *settings, const Results *results, const Store *store, GError **error)
{
    if (!check_input(results, settings->operands[1], error) ||
        !check_input(results, settings->gradebook, error))
        return false;
    g_autoptr(Roster) roster = roster_new(store, settings->points, error);
    if (roster == NULL)
        return false;
    g_autoptr(Gradebook) gradebook =
        settings->gradebook == NULL
            ? NULL
            : gradebook_read(settings->gradebook, settings->column, store->course, error);
    if (settings->gradebook != NULL && gradebook == NULL)
        return false;
    Batch batch = {settings, results, roster, gradebook};
    return read_class(&batch, error) && grade_class(&batch, error) && save_results(&batch, error) &&
           summarise(&batch, error);
}

// A task works for the batch that holds the results folder.
static bool run_task(const Settings *settings, const Course *course, GError **error)
{
    g_autofree char *relative = g_build_filename(settings->out, STORE_FOLDER, NULL),
                    *folder = realpath(relative, NULL);
    return folder != NULL ? slurm_run_task(&(Store){course, settings->device, folder}, settings->task, error)
                          : refuse(error, "cannot reach %s: %s", relative, g_strerror(errno));
}

static bool run(char **argv, GError **error)
{
    g_auto(Settings) settings = {0};
    g_autoptr(Course) course =
        settings_parse(&settings, argv, error) ? course_new(settings.operands[0], error) : NULL;
    if (course == NULL)
        return false;
    if (settings.task != NULL)
        return run_task(&settings, course, error);
    if (settings.only == NULL && access(settings.operands[1], R_OK) != 0)
        return refuse(error, "cannot read %s: %s", settings.operands[1], g_strerror(errno));
    g_autoptr(Results) results = results_open(settings.out, course, error);
    if (results == NULL)
        return false;
    g_autofree char *folder = g_build_filename(results->folder, STORE_FOLDER, NULL);
    Store store = {course, settings.device, folder};
    return settings.only != NULL ? replay_grade(results, &store, settings.only, error)
                                 : run_batch(&settings, results, &store, error);
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    setlocale(LC_CTYPE, "C.UTF-8"); // libarchive gives names in the locale's encoding
    g_set_prgname("streamlab batch");
    g_autoptr(GError) error = NULL;
    if (run(argv, &error))
        return EXIT_CLEAN;
    fflush(stdout);
    fprintf(stderr, "streamlab batch: %s\n", error->message);
    return EXIT_NO_VERDICT;
}
