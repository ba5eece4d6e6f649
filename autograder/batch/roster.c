#include "batch/roster.h"

#include <string.h>

bool score_parse(const char *text, double *score)
{
    // In 1,250 and 1.250 the mark may group thousands.
    g_auto(GStrv) number = match_groups("^\\s*(\\d{1,6}|(?=[.,]\\d))(?:[.,](\\d{1,2}|\\d{4,}))?\\s*$", text);
    g_autofree char *plain = number == NULL ? NULL : g_strconcat("0", number[1], ".", number[2], NULL);
    *score = plain == NULL ? NO_SCORE : g_ascii_strtod(plain, NULL);
    return plain != NULL;
}

static double rounded(double score)
{
    return round(score * 100) / 100;
}

ScoreText score_text(double score)
{
    ScoreText shown = {""};
    if (!isnan(score))
        g_ascii_formatd(shown.text, sizeof shown.text, "%.10g", rounded(score));
    return shown;
}

static void student_free(gpointer data)
{
    Student *student = data;
    g_free(student->id);
    g_free(student->name);
    g_free(student->file_name);
    g_free(student->attempt);
    handin_free(student->handin);
    g_free(student->choice.cause);
    g_string_free(student->detail, TRUE);
    g_free(student->exercise_scores);
    g_free(student->reason);
    g_free(student);
}

static bool set_points(Roster *roster, const char *points, GError **error)
{
    const Course *course = roster->store->course;
    guint count = course->exercises->len;
    g_auto(GStrv) given = points == NULL ? NULL : g_strsplit(points, ",", -1);
    bool valid = given == NULL || g_strv_length(given) == count;
    g_autoptr(GString) own = g_string_new(NULL);
    for (guint i = 0; i < count; i++) {
        roster->points[i] = exercise_score(course->exercises->pdata[i]).possible;
        g_string_append_printf(own, "%s%g", i > 0 ? "," : "", roster->points[i]);
        valid = valid && (given == NULL || score_parse(given[i], &roster->points[i]));
        roster->max_score += roster->points[i];
    }
    return (valid && roster->max_score > 0) ||
           refuse(error, "--points takes a number for each of the lab's %u exercises, such as %s", count,
                  own->str);
}

Roster *roster_new(const Store *store, const char *points, GError **error)
{
    g_autoptr(Roster) roster = g_new(Roster, 1);
    *roster = (Roster){
        store, g_ptr_array_new_with_free_func(student_free), g_hash_table_new(g_str_hash, g_str_equal),
        g_new0(double, store->course->exercises->len), .warnings = g_ptr_array_new_with_free_func(g_free)};
    return set_points(roster, points, error) ? g_steal_pointer(&roster) : NULL;
}

void roster_free(Roster *roster)
{
    g_hash_table_unref(roster->by_id);
    g_ptr_array_unref(roster->students);
    g_free(roster->points);
    g_ptr_array_unref(roster->warnings);
    g_free(roster);
}

Student *roster_find(const Roster *roster, const char *id)
{
    return g_hash_table_lookup(roster->by_id, id);
}

Student *roster_add(Roster *roster, const char *id, const char *name, Layout layout)
{
    Student *student = g_new(Student, 1);
    *student = (Student){.id = g_strdup(id),
                         .name = g_strdup(name),
                         .file_name = name_for_file(id),
                         .layout = layout,
                         .attempt = g_strdup(""),
                         .handin = handin_new(roster->store),
                         .detail = g_string_new(NULL),
                         .kit_score = NO_SCORE,
                         .score = NO_SCORE};
    g_ptr_array_add(roster->students, student);
    g_hash_table_insert(roster->by_id, student->id, student);
    return student;
}

void roster_warn(Roster *roster, const char *format, ...)
{
    g_autofree char *text = TEXT_FORMAT(format);
    g_ptr_array_add(roster->warnings, name_printable(text));
}

static gint compare_students(gconstpointer a, gconstpointer b)
{
    const Student *first = *(Student *const *)a, *second = *(Student *const *)b;
    int order = g_ascii_strcasecmp(first->name, second->name);
    return order != 0 ? order : strcmp(first->id, second->id);
}

void roster_choose(Roster *roster)
{
    g_ptr_array_sort(roster->students, compare_students);
    FOR_EACH_POINTER (Student, student, roster->students)
        student->choice = handin_choice(student->handin);
}

GPtrArray *roster_sources(const Roster *roster)
{
    GPtrArray *sources = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH_POINTER (const Student, student, roster->students) {
        const Candidate *candidate = student->choice.candidate;
        if (candidate != NULL && g_hash_table_add(seen, candidate->source))
            g_ptr_array_add(sources, candidate->source);
    }
    return sources;
}

G_GNUC_PRINTF(2, 3) static void add_detail(Student *student, const char *format, ...)
{
    g_autofree char *text = TEXT_FORMAT(format);
    if (text[0] != '\0')
        g_string_append_printf(student->detail, "%s%s", student->detail->len > 0 ? "; " : "", text);
}

// Each exercise keeps the share of its points that its tests gave.
static void weigh(const Roster *roster, const json_t *tests, Student *student)
{
    const Course *course = roster->store->course;
    student->exercise_scores = g_new(double, course->exercises->len);
    student->kit_score = 0;
    for (guint i = 0; i < course->exercises->len; i++) {
        json_int_t earned = 0;
        for (size_t j = 0; j < json_array_size(tests); j++)
            if (json_int(json_array_get(tests, j), "exercise") == i + 1)
                earned += json_int(json_array_get(tests, j), "score");
        int possible = MAX(exercise_score(course->exercises->pdata[i]).possible, 1);
        student->exercise_scores[i] = rounded(roster->points[i] * (double)earned / possible);
        student->kit_score = rounded(student->kit_score + student->exercise_scores[i]);
    }
}

static void score_student(const Roster *roster, Student *student)
{
    const Choice *choice = &student->choice;
    if (choice->candidate == NULL) {
        student->status = choice->status;
        add_detail(student, "%s", choice->cause);
        return;
    }
    g_autoptr(Verdict) verdict = store_verdict(roster->store, choice->candidate->source);
    student->status = verdict->status;
    student->seed = json_int(verdict->report, "seed");
    if (student->status == STATUS_DOES_NOT_COMPILE && choice->own_header != NULL) {
        student->status = STATUS_NEEDS_PERSON;
        add_detail(student, "it does not compile with the course's headers, and has its own %s",
                   choice->own_header);
    }
    add_detail(student, "%s", verdict->detail);
    if (choice->candidate->mended)
        add_detail(student, "curly quotes or no-break spaces were made plain");
    if (strcmp(choice->candidate->fingerprint, roster->store->course->skeleton_fingerprint) == 0)
        add_detail(student, "it is the untouched skeleton");
    if (student->status == STATUS_GRADED || student->status == STATUS_DOES_NOT_COMPILE)
        weigh(roster, json_object_get(verdict->report, "tests"), student);
}

void roster_score(Roster *roster)
{
    FOR_EACH_POINTER (Student, student, roster->students) {
        score_student(roster, student);
        if (student->reason != NULL)
            student->status = STATUS_OVERRIDDEN;
        else
            student->score = student->kit_score;
    }
}
