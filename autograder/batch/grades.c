#include "batch/grades.h"

#include "base/version.h"
#include "batch/table.h"

#include <string.h>

enum { PRINTED_CHANGES = 20 };

static json_t *score_value(double score)
{
    return isnan(score) ? json_null() : json_real(score);
}

// A cell of grades.csv. To g_free().
static char *value_text(const json_t *value)
{
    return g_strdup(json_is_number(value)   ? score_text(json_number_value(value)).text
                    : json_is_string(value) ? json_string_value(value)
                                            : "");
}

// Only Canvas's download says of a submission that it was in time.
static const char *lateness(const Student *student)
{
    return student->late ? "yes" : student->layout == LAYOUT_CANVAS ? "no" : "";
}

// All that is recorded of a grade, in the order of the columns of grades.csv.
static json_t *record_of(const Roster *roster, const Student *student)
{
    const Course *course = roster->store->course;
    const Candidate *file = student->choice.candidate;
    json_t *record = json_pack("{ss ss so so ss ss}", "student", student->name, "id", student->id, "score",
                               score_value(student->score), "max_score", score_value(roster->max_score),
                               "status", STATUS_NAMES[student->status], "late", lateness(student));
    for (guint i = 0; i < course->exercises->len; i++) {
        g_autofree char *name = g_strdup_printf("exercise_%u", i + 1);
        json_object_set_new(
            record, name,
            score_value(student->exercise_scores != NULL ? student->exercise_scores[i] : NO_SCORE));
    }
    json_object_update_new(
        record,
        json_pack("{ss so ss? ss ss? ss? ss? ss ss ss ss so si}", "detail", student->detail->str, "kit_score",
                  score_value(student->kit_score), "override_reason", student->reason, "submitted",
                  student->attempt, "file", file != NULL ? file->path : NULL, "sha256",
                  file != NULL ? file->sha256 : NULL, "source", file != NULL ? file->source : NULL,
                  "kit_version", KIT_VERSION, "kit_hash", course->kit_hash, "toolkit", course->toolkit,
                  "device", roster->store->device, "seed",
                  student->seed != 0 ? json_integer(student->seed) : json_null(), "format", BATCH_FORMAT));
    return record;
}

const json_t *grades_recorded(const Results *results, const char *id)
{
    const json_t *records = json_object_get(results->ledger, "students");
    for (size_t i = 0; i < json_array_size(records); i++)
        if (strcmp(json_text(json_array_get(records, i), "id"), id) == 0)
            return json_array_get(records, i);
    return NULL;
}

char *grades_summary(const json_t *record)
{
    g_autofree char *score = value_text(json_object_get(record, "score"));
    const char *status = record == NULL ? "absent" : json_text(record, "status");
    return score[0] == '\0' ? g_strdup(status) : g_strdup_printf("%s (%s)", score, status);
}

static void add_field(Table *table, const json_t *record, const char *field)
{
    g_autofree char *text = value_text(json_object_get(record, field));
    table_add(table, text);
}

static bool save_table(const Results *results, const json_t *records, GError **error)
{
    g_autoptr(Table) table = table_new("");
    json_t *first = json_array_get(records, 0);
    for (void *field = json_object_iter(first); field != NULL; field = json_object_iter_next(first, field))
        table_add(table, json_object_iter_key(field));
    for (size_t i = 0; i < json_array_size(records); i++) {
        table_add_row(table);
        for (guint column = 0; column < table_width(table, 0); column++)
            add_field(table, json_array_get(records, i), table_cell(table, 0, column));
    }
    g_autofree char *path = g_build_filename(results->folder, GRADES_FILE, NULL);
    return table_save(table, path, error);
}

static bool differs(const json_t *old, const json_t *new, const char *field)
{
    g_autofree char *before = value_text(json_object_get(old, field)),
                    *now = value_text(json_object_get(new, field));
    return strcmp(before, now) != 0;
}

// NULL if the grade is as it was. A new file under an override counts, since the reason may no longer hold.
static const char *cause_of_change(const json_t *old, const json_t *new)
{
    if (old == NULL || new == NULL)
        return old == NULL ? "new in the download" : "no longer in the download";
    bool overridden = strcmp(json_text(new, "status"), STATUS_NAMES[STATUS_OVERRIDDEN]) == 0;
    bool changed =
        differs(old, new, "score") || differs(old, new, "max_score") || differs(old, new, "status");
    if (differs(old, new, "source") && (changed || overridden))
        return overridden ? "another file, but the override stands" : "another file";
    if (!changed)
        return NULL;
    if (overridden || strcmp(json_text(old, "status"), STATUS_NAMES[STATUS_OVERRIDDEN]) == 0)
        return OVERRIDES_FILE;
    return differs(old, new, "kit_hash") ? "another kit or toolkit"
           : differs(old, new, "status") ? "graded again"
                                         : "other points, or graded again";
}

static void add_change(Table *changes, const json_t *old, const json_t *new)
{
    const char *cause = cause_of_change(old, new);
    const json_t *known = new != NULL ? new : old;
    if (cause == NULL)
        return;
    table_add_row(changes);
    add_field(changes, known, "student");
    add_field(changes, known, "id");
    add_field(changes, old, "score");
    add_field(changes, new, "score");
    add_field(changes, old, "status");
    add_field(changes, new, "status");
    table_add(changes, cause);
    g_autofree char *before = grades_summary(old), *now = grades_summary(new);
    if (changes->rows->len - 1 <= PRINTED_CHANGES)
        printf("changed: %s (%s) from %s to %s: %s\n", json_text(known, "student"), json_text(known, "id"),
               before, now, cause);
}

static bool save_changes(const Results *results, const Roster *roster, const json_t *records, GError **error)
{
    const json_t *earlier = json_object_get(results->ledger, "students");
    g_autoptr(Table) changes = table_new("student,id,old_score,score,old_status,status,cause");
    for (size_t i = 0; i < json_array_size(records) && json_array_size(earlier) > 0; i++)
        add_change(changes, grades_recorded(results, json_text(json_array_get(records, i), "id")),
                   json_array_get(records, i));
    for (size_t i = 0; i < json_array_size(earlier); i++)
        if (roster_find(roster, json_text(json_array_get(earlier, i), "id")) == NULL)
            add_change(changes, json_array_get(earlier, i), NULL);
    if (json_array_size(earlier) > 0)
        printf("Grades changed since the last batch: %u. " CHANGES_FILE " lists them.\n",
               changes->rows->len - 1);
    g_autofree char *path = g_build_filename(results->folder, CHANGES_FILE, NULL);
    return table_save(changes, path, error);
}

bool grades_save(const Results *results, const Roster *roster, GError **error)
{
    g_autoptr(json_t) records = json_array();
    FOR_EACH_POINTER (const Student, student, roster->students)
        json_array_append_new(records, record_of(roster, student));
    return save_table(results, records, error) && save_changes(results, roster, records, error) &&
           results_save_ledger(results, roster->store->course, json_incref(records), error);
}
