// Grades one submission inside Gradescope's container. It finds the source as `streamlab batch` would.
//
//     gradescope LAB SUBMISSION_FOLDER RESULTS_JSON
//     gradescope --trial LAB                          fails unless the skeleton can be graded here
#include "results.h"

#include "base/kit_paths.h"
#include "base/paths.h"

#include <locale.h>
#include <stdlib.h>

#define REPORT_FILE "report.json"

static bool read_submission(Handin *handin, const char *folder, GError **error)
{
    g_autoptr(Entries) entries = entries_open(folder, (const char *[]){NULL}, error);
    for (const Entry *entry; entries != NULL && (entry = entries_next(entries, error)) != NULL;)
        if (!handin_add(handin, entries, entry, entry->path, error))
            return false;
    return *error == NULL;
}

static Verdict *grade(const Store *store, const char *code)
{
    const Course *course = store->course;
    g_autofree char *command = kit_command_path(),
                    *file = g_build_filename(store->folder, course->file, NULL),
                    *json = g_build_filename(store->folder, REPORT_FILE, NULL), *text = NULL;
    const char *argv[] = {command,    "grade",       course->name, course->file, "--sandbox", "user",
                          "--device", store->device, "--json",     REPORT_FILE,  NULL};
    g_autoptr(GError) error = NULL;
    if (!file_save(file, code, -1, &error) ||
        !g_spawn_sync(store->folder, (char **)argv, NULL, G_SPAWN_DEFAULT, NULL, NULL, &text, NULL, NULL,
                      &error))
        return verdict_new(NULL, "", "", error->message);
    g_autoptr(json_t) report = json_load_file(json, 0, NULL);
    return verdict_new(report, text, "", "it ended without a report");
}

static bool passes_trial(const Store *store, GError **error)
{
    g_autoptr(Verdict) verdict = grade(store, store->course->skeleton);
    return verdict->status == STATUS_GRADED ||
           refuse(error, "the lab's skeleton cannot be graded here: %s", verdict->detail);
}

static bool grade_submission(const Store *store, const char *folder, const char *results_path, GError **error)
{
    g_autoptr(Handin) handin = handin_new(store);
    if (!read_submission(handin, folder, error))
        return false;
    Choice choice = handin_choice(handin);
    g_autofree char *code =
        choice.candidate == NULL ? NULL : store_source(store, choice.candidate->source, error);
    g_autoptr(Verdict) verdict = code == NULL ? NULL : grade(store, code);
    if (*error != NULL)
        return false;
    g_autoptr(json_t) results = gradescope_results(store->course, &choice, verdict);
    g_free(choice.cause);
    return file_save_json(results_path, results, error);
}

int main(int argc, char **argv)
{
    bool is_trial = argc == 3 && g_str_equal(argv[1], "--trial");
    if (argc != 4 && !is_trial) {
        g_printerr("This program is run by Gradescope's run_autograder.\n");
        return EXIT_FAILURE;
    }
    g_autoptr(GError) error = NULL;
    setlocale(LC_CTYPE, "C.UTF-8"); // libarchive converts names to it
    g_autoptr(Course) course = course_new(argv[is_trial ? 2 : 1], &error);
    g_autofree char *scratch = course == NULL ? NULL : g_dir_make_tmp("streamlab-gradescope-XXXXXX", &error);
    if (scratch != NULL) {
        Store store = {course, "sim", scratch};
        bool done =
            is_trial ? passes_trial(&store, &error) : grade_submission(&store, argv[2], argv[3], &error);
        folder_remove(scratch);
        if (done)
            return EXIT_SUCCESS;
    }
    g_printerr("gradescope: %s\n", error->message);
    return EXIT_FAILURE;
}
