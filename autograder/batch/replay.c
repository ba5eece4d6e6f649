#include "batch/replay.h"

#include "base/paths.h"
#include "batch/graders.h"
#include "batch/grades.h"

#include <string.h>

// As the kit and the device of that day gave it.
static Verdict *recorded_verdict(const Store *store, const json_t *record)
{
    Course then = *store->course;
    then.kit_hash = (char *)json_text(record, "kit_hash");
    return store_verdict(&(Store){&then, json_text(record, "device"), store->folder},
                         json_text(record, "source"));
}

// From an empty store, so that it cannot be the old one.
static Verdict *fresh_verdict(const Store *store, const char *source, GError **error)
{
    g_autofree char *folder = g_build_filename(store->folder, "replay", NULL),
                    *code = store_source(store, source, error);
    Store apart = {store->course, store->device, folder};
    folder_remove(folder);
    g_autofree char *hash = code == NULL ? NULL : store_add_source(&apart, code, error);
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    g_ptr_array_add(sources, hash);
    Verdict *verdict = hash != NULL && graders_run(&apart, sources, g_get_num_processors(), error)
                           ? store_verdict(&apart, hash)
                           : NULL;
    if (verdict != NULL)
        store_load_page(&apart, hash, verdict);
    folder_remove(folder);
    return verdict;
}

static bool gives_same_points(const Verdict *old, const Verdict *new)
{
    const json_t *before = json_object_get(old->report, "tests"),
                 *now = json_object_get(new->report, "tests");
    bool same = old->status == new->status &&json_array_size(before) == json_array_size(now);
    for (size_t i = 0; same && i < json_array_size(now); i++)
        same = json_equal(json_object_get(json_array_get(before, i), "score"),
                          json_object_get(json_array_get(now, i), "score"));
    return same;
}

static void print_comparison(const Store *store, const json_t *record, const Verdict *old, const Verdict *new)
{
    g_autofree char *grade = grades_summary(record);
    printf("%s\n%s (%s) is on record with %s, for %s, SHA-256 %s.\n", new->text, json_text(record, "student"),
           json_text(record, "id"), grade, json_text(record, "file"), json_text(record, "sha256"));
    if (strcmp(json_text(record, "kit_hash"), store->course->kit_hash) != 0)
        printf("That was by another kit: streamlab %s (%s) with %s.\n", json_text(record, "kit_version"),
               json_text(record, "kit_hash"), json_text(record, "toolkit"));
    puts(gives_same_points(old, new)
             ? "The replay gives the same points in every test."
             : "The replay DIFFERS from the record. The next batch takes its result.");
}

bool replay_grade(const Results *results, const Store *store, const char *id, GError **error)
{
    const json_t *record = grades_recorded(results, id);
    if (record == NULL)
        return refuse(error, "%s has no grade for the id \"%s\". --only replays one from an earlier batch",
                      results->folder, id);
    const char *source = json_text(record, "source");
    if (source[0] == '\0')
        return refuse(error, "%s has no file to grade: %s", id, json_text(record, "detail"));
    g_autoptr(Verdict) old = recorded_verdict(store, record);
    g_autoptr(Verdict) new = fresh_verdict(store, source, error);
    if (new == NULL)
        return false;
    if (new->status == STATUS_KIT_FAILURE)
        return refuse(error, "%s", new->detail);
    print_comparison(store, record, old, new);
    return store_add_verdict(store, source, new, error);
}
