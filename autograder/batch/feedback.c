#include "batch/feedback.h"

#include "base/paths.h"
#include "base/version.h"
#include "batch/page.h"

#include <stdio.h>
#include <string.h>

static const char *const STATUS_SENTENCES[] = {
    [STATUS_DOES_NOT_COMPILE] = "It does not compile",
    [STATUS_NEEDS_PERSON] = "A person will grade this",
    [STATUS_NOTHING_SUBMITTED] = "Nothing was handed in",
    [STATUS_KIT_FAILURE] = "The grader failed, through no fault of yours",
    [STATUS_GRADED] = "Note",
    [STATUS_OVERRIDDEN] = "Note",
};

static bool is_reweighted(const Roster *roster)
{
    const GPtrArray *exercises = roster->store->course->exercises;
    for (guint i = 0; i < exercises->len; i++)
        if (roster->points[i] != exercise_score(exercises->pdata[i]).possible)
            return true;
    return false;
}

// What stands above the grader's own report. It never names a classmate.
static char *heading_of(const Roster *roster, const Student *student)
{
    const Course *course = roster->store->course;
    const Candidate *file = student->choice.candidate;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s (%s), %s%s\n", student->name, student->id, course->name,
                    student->late ? ", handed in late" : "");
    if (!isnan(student->score))
        g_string_append_printf(text, "Grade: %s/%s\n", score_text(student->score).text,
                               score_text(roster->max_score).text);
    if (student->reason != NULL)
        g_string_append_printf(text, "Your instructor set this grade%s%s\n",
                               student->reason[0] != '\0' ? ": " : ".", student->reason);
    if (student->status == STATUS_KIT_FAILURE)
        g_string_append_printf(text, "%s.\n", STATUS_SENTENCES[student->status]);
    else if (student->detail->len > 0)
        g_string_append_printf(text, "%s: %s\n", STATUS_SENTENCES[student->status], student->detail->str);
    if (student->exercise_scores != NULL && is_reweighted(roster))
        for (guint i = 0; i < course->exercises->len; i++)
            g_string_append_printf(text, "In this course exercise %u counts %s/%s.\n", i + 1,
                                   score_text(student->exercise_scores[i]).text,
                                   score_text(roster->points[i]).text);
    if (file != NULL)
        g_string_append_printf(text, "File: %s, SHA-256 %s\nGraded by streamlab " KIT_VERSION " with %s\n",
                               file->path, file->sha256, course->toolkit);
    return g_string_free(text, FALSE);
}

// The kit's own failure is no business of the student's, and may name the instructor's folders.
static Verdict *verdict_to_show(const Roster *roster, const Student *student)
{
    const Candidate *file = student->choice.candidate;
    g_autoptr(Verdict) verdict = file == NULL ? NULL : store_verdict(roster->store, file->source);
    if (verdict == NULL || verdict->status == STATUS_KIT_FAILURE)
        return verdict_new(NULL, "", "", "");
    store_load_page(roster->store, file->source, verdict);
    return g_steal_pointer(&verdict);
}

// The grader's page, below the heading.
static GString *page_of(const Course *course, const char *heading, const Verdict *verdict)
{
    g_autoptr(GString) banner = g_string_new(NULL);
    markup_add(banner, "<p style=\"white-space:pre-wrap;overflow-wrap:anywhere\">%s</p>\n", heading);
    const char *header = strstr(verdict->html, "<header>");
    if (header != NULL)
        return g_string_insert(g_string_new(verdict->html), header - verdict->html, banner->str);
    return g_string_append(g_string_append(page_new(course->name), banner->str), PAGE_END);
}

static char *feedback_path(const Results *results, const char *file_name, const char *ending)
{
    g_autofree char *name = g_strconcat(file_name, ending, NULL);
    return g_build_filename(results->folder, FEEDBACK_FOLDER, name, NULL);
}

static void remove_source(const Results *results, const char *file_name)
{
    g_autofree char *folder = g_build_filename(results->folder, SOURCES_FOLDER, file_name, NULL);
    folder_remove(folder);
}

static bool save_student(const Results *results, const Roster *roster, const Student *student, GError **error)
{
    const Course *course = roster->store->course;
    g_autoptr(Verdict) verdict = verdict_to_show(roster, student);
    g_autofree char *heading = heading_of(roster, student),
                    *text = g_strconcat(heading, verdict->text[0] != '\0' ? "\n" : "", verdict->text, NULL),
                    *text_path = feedback_path(results, student->file_name, ".txt"),
                    *page_path = feedback_path(results, student->file_name, ".html");
    g_autoptr(GString) page = page_of(course, heading, verdict);
    if (!file_save(text_path, text, -1, error) || !file_save(page_path, page->str, -1, error))
        return false;
    if (student->choice.candidate == NULL) {
        remove_source(results, student->file_name);
        return true;
    }
    g_autofree char *code = store_source(roster->store, student->choice.candidate->source, error),
                    *code_path = g_build_filename(results->folder, SOURCES_FOLDER, student->file_name,
                                                  course->file, NULL);
    return code != NULL && file_save(code_path, code, -1, error);
}

static void remove_departed(const Results *results, const Roster *roster)
{
    const json_t *earlier = json_object_get(results->ledger, "students");
    for (size_t i = 0; i < json_array_size(earlier); i++) {
        const char *id = json_text(json_array_get(earlier, i), "id");
        if (roster_find(roster, id) != NULL)
            continue;
        g_autofree char *file_name = name_for_file(id),
                        *text_path = feedback_path(results, file_name, ".txt"),
                        *page_path = feedback_path(results, file_name, ".html");
        remove(text_path);
        remove(page_path);
        remove_source(results, file_name);
    }
}

bool feedback_save(const Results *results, const Roster *roster, GError **error)
{
    remove_departed(results, roster);
    FOR_EACH_POINTER (const Student, student, roster->students)
        if (!save_student(results, roster, student, error))
            return false;
    const Course *course = roster->store->course;
    g_autofree char *base_code = g_build_filename(results->folder, BASE_CODE_FOLDER, course->file, NULL);
    return file_save(base_code, course->skeleton, -1, error);
}
