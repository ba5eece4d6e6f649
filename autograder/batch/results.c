#include "batch/results.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define LOCK_FILE ".lock"

static const char *const WRITTEN[] = {LEDGER_FILE,      GRADES_FILE,     GRADEBOOK_FILE,  CHANGES_FILE,
                                      COPIES_FILE,      CLASS_PAGE_FILE, FEEDBACK_FOLDER, SOURCES_FOLDER,
                                      BASE_CODE_FOLDER, STORE_FOLDER};

bool results_own(const Results *results, const char *path)
{
    g_autofree char *real = realpath(path, NULL), *inside = g_strconcat(real != NULL ? real : "", "/", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(WRITTEN); i++) {
        g_autofree char *own = g_build_filename(results->folder, WRITTEN[i], "/", NULL);
        if (g_str_has_prefix(inside, own))
            return true;
    }
    return g_strcmp0(real, results->folder) == 0;
}

// The lock ends with the process, however that ends.
static bool take_lock(Results *results, GError **error)
{
    g_autofree char *path = g_build_filename(results->folder, LOCK_FILE, NULL);
    results->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (results->lock >= 0 && flock(results->lock, LOCK_EX | LOCK_NB) == 0)
        return true;
    if (errno == EWOULDBLOCK) {
        g_printerr("Waiting for another batch, which is using %s.\n", results->folder);
        if (flock(results->lock, LOCK_EX) == 0)
            return true;
    }
    return refuse(error, "cannot lock %s: %s", path, g_strerror(errno));
}

bool results_save_ledger(const Results *results, const Course *course, json_t *students, GError **error)
{
    g_autofree char *path = g_build_filename(results->folder, LEDGER_FILE, NULL);
    g_autoptr(json_t) ledger =
        json_pack("{si ss so}", "format", BATCH_FORMAT, "lab", course->name, "students", students);
    return file_save_json(path, ledger, error);
}

// The ledger is written first, and marks the folder as a batch's.
static bool claim(const Results *results, const Course *course, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(WRITTEN); i++) {
        g_autofree char *path = g_build_filename(results->folder, WRITTEN[i], NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return refuse(error,
                          "%s is in the way, and no batch is known to have written it. Choose another --out",
                          path);
    }
    return results_save_ledger(results, course, json_array(), error);
}

static bool read_ledger(Results *results, const Course *course, GError **error)
{
    g_autofree char *path = g_build_filename(results->folder, LEDGER_FILE, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS) && !claim(results, course, error))
        return false;
    results->ledger = json_load_file(path, 0, NULL);
    if (json_int(results->ledger, "format") != BATCH_FORMAT)
        return refuse(error, "%s is not of format %d, which this release reads. Choose another --out", path,
                      BATCH_FORMAT);
    const char *lab = json_text(results->ledger, "lab");
    return strcmp(lab, course->name) == 0 ||
           refuse(error, "%s holds the grades of %s. Choose another --out", results->folder, lab);
}

// Grades are private, so a new folder is the instructor's alone.
Results *results_open(const char *folder, const Course *course, GError **error)
{
    g_autoptr(Results) results = g_new(Results, 1);
    *results = (Results){g_mkdir_with_parents(folder, 0700) == 0 ? realpath(folder, NULL) : NULL, -1};
    if (results->folder == NULL) {
        refuse(error, "cannot make the folder %s: %s", folder, g_strerror(errno));
        return NULL;
    }
    return take_lock(results, error) && read_ledger(results, course, error) ? g_steal_pointer(&results)
                                                                            : NULL;
}

void results_free(Results *results)
{
    if (results->lock >= 0)
        close(results->lock);
    free(results->folder);
    json_decref(results->ledger);
    g_free(results);
}
