#include "batch/class_page.h"

#include "batch/copies.h"
#include "batch/page.h"
#include "batch/results.h"

#include <string.h>

enum { BANDS = 10, COMMONEST = 10 };

// A mistake, and how many students made it.
typedef struct {
    char *title;
    char *example;
    guint students;
    const Student *last; // so that each counts once
} Tally;

char *class_statuses(const Roster *roster)
{
    guint counts[STATUS_COUNT] = {0};
    FOR_EACH_POINTER (const Student, student, roster->students)
        counts[student->status]++;
    GString *text = g_string_new(NULL);
    for (Status status = 0; status < STATUS_COUNT; status++)
        if (counts[status] > 0)
            g_string_append_printf(text, "%s%u %s", text->len > 0 ? ", " : "", counts[status],
                                   STATUS_NAMES[status]);
    return g_string_free(text, FALSE);
}

static void add_link(GString *page, const Student *student)
{
    g_autofree char *address = g_uri_escape_string(student->file_name, NULL, FALSE);
    markup_add(page, "<a href=\"" FEEDBACK_FOLDER "/%s.html\">%s</a>", address, student->name);
}

static void add_bar(GString *page, const char *label, const char *figure, double share)
{
    markup_add(page, "<tr><td>%s<td class=\"n\">%s<td class=\"bar\"><div style=\"width:%.0f%%\"></div>\n",
               label, figure, 100 * share);
}

static void add_attention(GString *page, const Roster *roster)
{
    g_autoptr(GString) items = g_string_new(NULL);
    FOR_EACH_POINTER (const Student, student, roster->students) {
        if (student->status != STATUS_NEEDS_PERSON && student->status != STATUS_KIT_FAILURE)
            continue;
        g_string_append(items, "<li>");
        add_link(items, student);
        markup_add(items, " (%s), %s: %s\n", student->id, STATUS_NAMES[student->status],
                   student->detail->str);
    }
    FOR_EACH_POINTER (const char, warning, roster->warnings)
        markup_add(items, "<li>%s\n", warning);
    if (items->len > 0)
        g_string_append_printf(page, "<h2>For you to look at</h2>\n<ul>\n%s</ul>\n", items->str);
}

static gint compare_scores(gconstpointer a, gconstpointer b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void add_spread(GString *page, const Roster *roster)
{
    g_autoptr(GArray) scores = g_array_new(FALSE, FALSE, sizeof(double));
    guint bands[BANDS] = {0}, fullest = 0;
    double sum = 0;
    FOR_EACH_POINTER (const Student, student, roster->students) {
        if (isnan(student->score))
            continue;
        g_array_append_val(scores, student->score);
        sum += student->score;
        guint count = ++bands[MIN((int)(student->score * BANDS / roster->max_score), BANDS - 1)];
        fullest = MAX(fullest, count);
    }
    if (scores->len == 0)
        return;
    g_array_sort(scores, compare_scores);
    double median = (g_array_index(scores, double, (scores->len - 1) / 2) +
                     g_array_index(scores, double, scores->len / 2)) /
                    2;
    markup_add(
        page,
        "<h2>Spread of scores</h2>\n<p>Of %u scores out of %s, the mean is %s and the median %s.\n<table>\n",
        scores->len, score_text(roster->max_score).text, score_text(sum / scores->len).text,
        score_text(median).text);
    for (int band = BANDS - 1; band >= 0; band--) {
        g_autofree char *label = g_strdup_printf(
            "%s to %s%s", score_text(roster->max_score * band / BANDS).text,
            band == BANDS - 1 ? "" : "under ", score_text(roster->max_score * (band + 1) / BANDS).text);
        add_bar(page, label, score_text(bands[band]).text, (double)bands[band] / fullest);
    }
    g_string_append(page, "</table>\n");
}

static void add_exercise_means(GString *page, const Roster *roster)
{
    const Course *course = roster->store->course;
    g_string_append(page, "<h2>Mean of each exercise</h2>\n<table>\n");
    for (guint i = 0; i < course->exercises->len; i++) {
        const ExerciseResult *exercise = course->exercises->pdata[i];
        double sum = 0;
        guint count = 0;
        FOR_EACH_POINTER (const Student, student, roster->students) {
            const double *scores = student->exercise_scores;
            sum += scores != NULL ? scores[i] : 0;
            count += scores != NULL;
        }
        double mean = sum / MAX(count, 1), points = roster->points[i];
        g_autofree char *label = g_strdup_printf("%u. %s", i + 1, exercise->title),
                        *figure = g_strdup_printf("%s of %s", score_text(mean).text, score_text(points).text);
        add_bar(page, label, figure, points > 0 ? mean / points : 0);
    }
    g_string_append(page, "</table>\n");
}

static void tally_free(gpointer data)
{
    Tally *tally = data;
    g_free(tally->title);
    g_free(tally->example);
    g_free(tally);
}

static void count(GPtrArray *tallies, const Student *student, const char *title, const char *example)
{
    guint i = 0;
    while (i < tallies->len && strcmp(((const Tally *)tallies->pdata[i])->title, title) != 0)
        i++;
    if (i == tallies->len) {
        Tally *first = g_new(Tally, 1);
        *first = (Tally){g_strdup(title), g_strndup(example, strcspn(example, "\n"))};
        g_ptr_array_add(tallies, first);
    }
    Tally *tally = tallies->pdata[i];
    tally->students += tally->last != student;
    tally->last = student;
}

static void count_mistakes(const json_t *report, const Student *student, GPtrArray *findings,
                           GPtrArray *tests)
{
    size_t i;
    json_t *item;
    json_array_foreach(json_object_get(report, "findings"), i, item)
    {
        g_autofree char *title =
            g_strdup_printf("Exercise %d: %s", (int)json_int(item, "exercise"), json_text(item, "kind"));
        count(findings, student, title, json_text(item, "message"));
    }
    json_array_foreach(json_object_get(report, "tests"), i, item)
    {
        if (strcmp(json_text(item, "status"), "failed") == 0)
            count(tests, student, json_text(item, "name"), json_text(item, "output"));
    }
}

static gint compare_tallies(gconstpointer a, gconstpointer b)
{
    const Tally *first = *(Tally *const *)a, *second = *(Tally *const *)b;
    return first->students != second->students ? (int)second->students - (int)first->students
                                               : strcmp(first->title, second->title);
}

static void add_commonest(GString *page, const char *column, GPtrArray *tallies)
{
    g_ptr_array_sort(tallies, compare_tallies);
    markup_add(page, "<p><table>\n<tr><th class=\"n\">Students<th>%s<th>For example\n", column);
    for (guint i = 0; i < MIN(tallies->len, COMMONEST); i++) {
        const Tally *tally = tallies->pdata[i];
        markup_add(page, "<tr><td class=\"n\">%u<td>%s<td>%s\n", tally->students, tally->title,
                   tally->example);
    }
    g_string_append(page, "</table>\n");
}

static void add_mistakes(GString *page, const Roster *roster)
{
    g_autoptr(GPtrArray) findings = g_ptr_array_new_with_free_func(tally_free);
    g_autoptr(GPtrArray) tests = g_ptr_array_new_with_free_func(tally_free);
    FOR_EACH_POINTER (const Student, student, roster->students) {
        if (student->exercise_scores == NULL)
            continue;
        g_autoptr(Verdict) verdict = store_verdict(roster->store, student->choice.candidate->source);
        if (verdict->status == STATUS_GRADED)
            count_mistakes(verdict->report, student, findings, tests);
    }
    g_string_append(page, "<h2>Commonest mistakes</h2>\n");
    add_commonest(page, "Finding", findings);
    add_commonest(page, "Failed test", tests);
}

static void add_copies(GString *page, const GPtrArray *groups)
{
    if (groups->len == 0)
        return;
    g_string_append(
        page, "<h2>Equal files</h2>\n<p>Each group's files differ only in comments and spacing. Short right "
              "answers can be equal by chance, and no score is lowered.\n<ol>\n");
    FOR_EACH_POINTER (const Copies, copies, groups) {
        g_string_append(page, "<li>");
        for (guint j = 0; j < copies->students->len; j++) {
            g_string_append(page, j > 0 ? " · " : "");
            add_link(page, copies->students->pdata[j]);
        }
        markup_add(page, "%s%s\n", copies->answer != NULL ? " · the kit's " : "",
                   copies->answer != NULL ? copies->answer : "");
    }
    g_string_append(page, "</ol>\n");
}

static void add_students(GString *page, const Roster *roster)
{
    g_string_append(
        page, "<h2>Students</h2>\n<table>\n<tr><th>Student<th>Id<th class=\"n\">Score<th>Status<th>Detail\n");
    FOR_EACH_POINTER (const Student, student, roster->students) {
        g_string_append(page, "<tr><td>");
        add_link(page, student);
        markup_add(page, "<td>%s<td class=\"n\">%s<td>%s%s<td>%s\n", student->id,
                   score_text(student->score).text, STATUS_NAMES[student->status],
                   student->late ? ", late" : "",
                   student->reason != NULL ? student->reason : student->detail->str);
    }
    g_string_append(page, "</table>\n");
}

bool class_page_save(const Roster *roster, const GPtrArray *copies, const char *path, GError **error)
{
    g_autofree char *title = g_strdup_printf("%s: the class", roster->store->course->name),
                    *statuses = class_statuses(roster);
    g_autoptr(GString) page = page_new(title);
    markup_add(page, "<p>Students: %s.\n", statuses);
    add_attention(page, roster);
    add_spread(page, roster);
    add_exercise_means(page, roster);
    add_mistakes(page, roster);
    add_copies(page, copies);
    add_students(page, roster);
    g_string_append(page, PAGE_END);
    return file_save(path, page->str, -1, error);
}
