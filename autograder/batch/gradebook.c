#include "batch/gradebook.h"

#include "batch/table.h"

#include <string.h>

// "Participant 4711", in any language.
#define PARTICIPANT "^[^\\d,;\\t]+(\\d+)$"

// What an instructor may name a student's folder for.
#define OTHER_IDS "^(SIS User ID|SIS Login ID|Student ID|ID number|Email( address)?|Student|Full name)$"

// Canvas's sums over a group of assignments, which may share the lab's name.
#define CANVAS_TOTAL "(Current|Final) (Score|Points|Grade)$"

struct Gradebook {
    char *path;
    Table *table;
    Layout platform;
    guint id_column;
    guint column;
    double maximum;     // NO_SCORE if the export does not say
    bool decimal_comma; // as in its maximum
    Student **students; // by row
};

static const char *heading(const Gradebook *gradebook, guint column)
{
    return table_cell(gradebook->table, gradebook->table->headings, column);
}

// The headings of Moodle's worksheet are in the user's language, so it is known by its first column.
static Layout platform_of(const Table *table, guint row, guint *id_column)
{
    enum { WORKSHEET_COLUMNS = 7 };
    guint identifier = table_find(table, row, "^Identifier$"), id = table_find(table, row, "^ID$"),
          username = table_find(table, row, "^Username$");
    bool is_worksheet = row == 0 && table_width(table, row) >= WORKSHEET_COLUMNS && username == NO_COLUMN &&
                        (id == 0 || id == NO_COLUMN) && matches(PARTICIPANT, table_cell(table, 1, 0));
    if (identifier != NO_COLUMN || is_worksheet) {
        *id_column = identifier != NO_COLUMN ? identifier : 0;
        return LAYOUT_MOODLE;
    }
    *id_column = id != NO_COLUMN ? id : username;
    return id != NO_COLUMN ? LAYOUT_CANVAS : username != NO_COLUMN ? LAYOUT_BLACKBOARD : LAYOUT_AUTO;
}

static bool is_headings(const Table *table, guint row)
{
    return platform_of(table, row, &(guint){0}) != LAYOUT_AUTO;
}

// The id that the platform's download gives to the student of this row, or "". To g_free().
static char *id_in_row(const Gradebook *gradebook, guint row)
{
    const char *cell = table_cell(gradebook->table, row, gradebook->id_column);
    g_auto(GStrv) participant = gradebook->platform == LAYOUT_MOODLE ? match_groups(PARTICIPANT, cell) : NULL;
    return name_printable(participant != NULL ? participant[1] : cell);
}

static bool refuse_to_choose(const Gradebook *gradebook, guint matching, const char *wanted, GError **error)
{
    g_autoptr(GString) headings = g_string_new(NULL);
    for (guint i = 0; i < table_width(gradebook->table, gradebook->table->headings); i++)
        g_string_append_printf(headings, "\n  %s", heading(gradebook, i));
    return refuse(error, "%s has %s column for \"%s\". Choose one with --column:%s", gradebook->path,
                  matching == 0 ? "no" : "more than one", wanted, headings->str);
}

// A whole heading goes before a part of one.
static bool choose_column(Gradebook *gradebook, const char *given, const Course *course, GError **error)
{
    const char *wanted = given != NULL                          ? given
                         : gradebook->platform == LAYOUT_MOODLE ? "Grade"
                                                                : course->short_name;
    g_autofree char *part = g_regex_escape_string(wanted, -1), *whole = g_strconcat("^", part, "$", NULL);
    const char *patterns[] = {whole, given != NULL ? part : course->pattern};
    guint matching = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(patterns) && matching == 0; i++)
        for (guint column = 0; column < table_width(gradebook->table, gradebook->table->headings); column++)
            if (column != gradebook->id_column && matches(patterns[i], heading(gradebook, column)) &&
                !matches(CANVAS_TOTAL, heading(gradebook, column))) {
                gradebook->column = column;
                matching++;
            }
    return matching == 1 || refuse_to_choose(gradebook, matching, wanted, error);
}

// Each platform has its own place for it. To g_free().
static char *maximum_text(const Gradebook *gradebook)
{
    const Table *table = gradebook->table;
    g_auto(GStrv) total =
        match_groups("\\[Total Pts: *(?:up to )?([^] ]*)", heading(gradebook, gradebook->column));
    if (total != NULL)
        return g_strdup(total[1]);
    guint beside = table_find(table, table->headings, "^Maximum Grade$");
    if (beside == NO_COLUMN && table_find(table, table->headings, "^Identifier$") == NO_COLUMN)
        beside = gradebook->column + 1;
    for (guint row = table->headings + 1; row < table->rows->len; row++) {
        g_autofree char *id = id_in_row(gradebook, row);
        if (id[0] != '\0')
            return g_strdup(gradebook->platform == LAYOUT_MOODLE ? table_cell(table, row, beside) : "");
        const char *cell = table_cell(table, row, gradebook->column); // Canvas's is above the students
        if (matches("\\d", cell) || table_find(table, row, "^Points Possible$") != NO_COLUMN)
            return g_strdup(cell);
    }
    return g_strdup("");
}

static bool read_maximum(Gradebook *gradebook, GError **error)
{
    g_autofree char *text = maximum_text(gradebook);
    gradebook->decimal_comma = strchr(text, ',') != NULL;
    return score_parse(text, &gradebook->maximum) || text[0] == '\0' ||
           refuse(error, "in %s, the maximum of \"%s\" is \"%s\", and not a number such as 100 or 12.5",
                  gradebook->path, heading(gradebook, gradebook->column), text);
}

Gradebook *gradebook_read(const char *path, const char *column, const Course *course, GError **error)
{
    Table *table =
        table_read(path, is_headings, "Canvas's ID, Moodle's Identifier or Blackboard's Username", error);
    if (table == NULL)
        return NULL;
    g_autoptr(Gradebook) gradebook = g_new(Gradebook, 1);
    *gradebook = (Gradebook){g_strdup(path), table, .students = g_new0(Student *, table->rows->len)};
    gradebook->platform = platform_of(table, table->headings, &gradebook->id_column);
    return choose_column(gradebook, column, course, error) && read_maximum(gradebook, error)
               ? g_steal_pointer(&gradebook)
               : NULL;
}

void gradebook_free(Gradebook *gradebook)
{
    g_free(gradebook->path);
    table_free(gradebook->table);
    g_free(gradebook->students);
    g_free(gradebook);
}

// Text in lower case -> the row that has it, or AMBIGUOUS.
#define AMBIGUOUS GUINT_TO_POINTER(G_MAXUINT)

static void index_row(GHashTable *index, const char *text, guint row)
{
    char *key = g_ascii_strdown(text, -1);
    gpointer known = g_hash_table_lookup(index, key), own = GUINT_TO_POINTER(row);
    g_hash_table_insert(index, key, known == NULL || known == own ? own : AMBIGUOUS);
}

static GHashTable *index_rows(const Gradebook *gradebook, bool with_other_ids)
{
    const Table *table = gradebook->table;
    GHashTable *index = text_set_new();
    for (guint row = table->headings + 1; row < table->rows->len; row++) {
        g_autofree char *id = id_in_row(gradebook, row);
        if (id[0] != '\0')
            index_row(index, id, row);
        for (guint column = 0; with_other_ids && id[0] != '\0' && column < table_width(table, row); column++)
            if (matches(OTHER_IDS, heading(gradebook, column)))
                index_row(index, table_cell(table, row, column), row);
    }
    return index;
}

GHashTable *gradebook_ids(const Gradebook *gradebook)
{
    return index_rows(gradebook, false);
}

static char *name_in_row(const Gradebook *gradebook, guint row)
{
    const Table *table = gradebook->table;
    guint whole = gradebook->platform == LAYOUT_MOODLE ? 1 : table_find(table, table->headings, "^Student$");
    const char *last = table_field(table, row, "^Last Name$"),
               *first = table_field(table, row, "^First Name$");
    g_autofree char *name = whole != NO_COLUMN ? g_strdup(table_cell(table, row, whole))
                                               : g_strconcat(last, last[0] != '\0' ? ", " : "", first, NULL);
    return name_printable(name);
}

// Two submissions for one row both stay out, since either may be the wrong one.
static guint pair_students(Gradebook *gradebook, Roster *roster, bool *contested)
{
    g_autoptr(GHashTable) by_id = index_rows(gradebook, false);
    g_autoptr(GHashTable) by_any = index_rows(gradebook, true);
    guint paired = 0;
    FOR_EACH_POINTER (Student, student, roster->students) {
        g_autofree char *key = g_ascii_strdown(student->id, -1);
        gpointer found = g_hash_table_lookup(student->layout == LAYOUT_FOLDER ? by_any : by_id, key);
        guint row = GPOINTER_TO_UINT(found);
        if (found == NULL || found == AMBIGUOUS) {
            roster_warn(roster, "unmatched: the gradebook has %s row for %s (%s)",
                        found == NULL ? "no" : "more than one", student->name, student->id);
        } else if (gradebook->students[row] != NULL) {
            roster_warn(roster,
                        "unmatched: %s and %s have the same row of the gradebook, which is left as it was",
                        gradebook->students[row]->id, student->id);
            contested[row] = true;
        } else {
            gradebook->students[row] = student;
            paired++;
        }
    }
    return paired;
}

// Moodle's worksheet says "Submitted for grading - 2 hours late".
static void take_from_row(const Gradebook *gradebook, guint row, Student *student)
{
    g_autofree char *name = name_in_row(gradebook, row);
    if (name[0] != '\0') {
        g_free(student->name);
        student->name = g_steal_pointer(&name);
    }
    student->late |= matches("\\blate\\b", table_field(gradebook->table, row, "^Status$"));
}

bool gradebook_match(Gradebook *gradebook, Roster *roster, GError **error)
{
    g_autofree bool *contested = g_new0(bool, gradebook->table->rows->len);
    if (pair_students(gradebook, roster, contested) == 0)
        return refuse(error,
                      "no row of %s has the id of a submission, such as %s. Is it this course's export?",
                      gradebook->path, ((const Student *)roster->students->pdata[0])->id);
    g_autoptr(GPtrArray) absent = g_ptr_array_new();
    for (guint row = gradebook->table->headings + 1; row < gradebook->table->rows->len; row++) {
        g_autofree char *id = id_in_row(gradebook, row);
        Student **student = &gradebook->students[row];
        if (*student == NULL && id[0] != '\0' && roster_find(roster, id) == NULL) {
            *student = roster_add(roster, id, id, LAYOUT_AUTO);
            g_ptr_array_add(absent, (*student)->id);
        }
        if (contested[row])
            *student = NULL;
        if (*student != NULL)
            take_from_row(gradebook, row, *student);
    }
    g_autofree char *list = list_briefly(absent);
    if (absent->len > 0)
        roster_warn(roster, "unmatched: rows of the gradebook with no submission: %s", list);
    return true;
}

static void fill_row(Gradebook *gradebook, Roster *roster, guint row, double scale)
{
    const Student *student = gradebook->students[row];
    const char *old = table_cell(gradebook->table, row, gradebook->column);
    if (matches("^(EX|Excused|Exempt)$", old)) {
        roster_warn(roster, "%s (%s) is excused in the gradebook, and stays so", student->name, student->id);
        return;
    }
    ScoreText shown = score_text(student->score * scale);
    double old_score;
    if (score_parse(old, &old_score) && strcmp(score_text(old_score).text, shown.text) != 0)
        roster_warn(roster, "%s (%s) had %s in the gradebook, %s%s", student->name, student->id, old,
                    isnan(student->score) ? "which stays" : "and now has ", shown.text);
    if (!isnan(student->score))
        table_set(gradebook->table, row, gradebook->column,
                  gradebook->decimal_comma ? g_strdelimit(shown.text, ".", ',') : shown.text);
}

bool gradebook_save(Gradebook *gradebook, Roster *roster, const char *path, GError **error)
{
    double scale = gradebook->maximum > 0 ? gradebook->maximum / roster->max_score : 1;
    if (!(gradebook->maximum > 0))
        roster_warn(roster, "the gradebook gives no maximum for \"%s\", so its scores are out of %s",
                    heading(gradebook, gradebook->column), score_text(roster->max_score).text);
    if (scale != 1)
        roster_warn(roster, "\"%s\" is out of %s, so its scores are scaled from %s",
                    heading(gradebook, gradebook->column), score_text(gradebook->maximum).text,
                    score_text(roster->max_score).text);
    for (guint row = 0; row < gradebook->table->rows->len; row++)
        if (gradebook->students[row] != NULL)
            fill_row(gradebook, roster, row, scale);
    return table_save(gradebook->table, path, error);
}
