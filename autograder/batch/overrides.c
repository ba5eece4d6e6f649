#include "batch/overrides.h"

#include "batch/table.h"

#include <sys/stat.h>

static bool is_headings(const Table *table, guint row)
{
    return table_find(table, row, "^id$") != NO_COLUMN && table_find(table, row, "^score$") != NO_COLUMN;
}

static bool is_blank(const Table *table, guint row)
{
    return table_find(table, row, ".") == NO_COLUMN;
}

// An id that was copied from grades.csv may have its apostrophe, or have been put in another case.
static Student *student_with_id(const Roster *roster, const char *id)
{
    Student *student = roster_find(roster, id), *alike = NULL;
    guint count = 0;
    for (guint i = 0; student == NULL && i < roster->students->len; i++) {
        Student *other = roster->students->pdata[i];
        if (g_ascii_strcasecmp(other->id, id + (id[0] == '\'')) == 0) {
            alike = other;
            count++;
        }
    }
    return count == 1 ? alike : student;
}

static bool apply_row(const Table *table, guint row, Roster *roster, GError **error)
{
    const char *id = table_field(table, row, "^id$"), *score = table_field(table, row, "^score$");
    Student *student = student_with_id(roster, id);
    for (guint column = table_width(table, table->headings); column < table_width(table, row); column++)
        if (table_cell(table, row, column)[0] != '\0')
            return refuse(
                error, "it has more cells than there are headings. Put quotes around one that holds \"%c\"",
                table->separator);
    if (student == NULL)
        return refuse(error, "no student has the id \"%s\"", id);
    if (student->reason != NULL)
        return refuse(error, "%s has an earlier row too", id);
    if (!score_parse(score, &student->score) || student->score > roster->max_score)
        return refuse(error, "the score \"%s\" is not a number from 0 to %s, with two decimals at most",
                      score, score_text(roster->max_score).text);
    g_autofree char *reason = g_strdelimit(g_strdup(table_field(table, row, "^reason$")), "\r\n\t", ' ');
    student->reason = name_printable(reason);
    return true;
}

bool overrides_apply(const char *path, Roster *roster, GError **error)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return file_save(path, "id,score,reason\n", -1, error);
    g_autoptr(Table) table = table_read(path, is_headings, "id, score and reason", error);
    if (table == NULL)
        return false;
    for (guint row = table->headings + 1; row < table->rows->len; row++)
        if (!is_blank(table, row) && !apply_row(table, row, roster, error)) {
            g_prefix_error(error, "%s, row %u: ", path, row + 1);
            return false;
        }
    return true;
}
