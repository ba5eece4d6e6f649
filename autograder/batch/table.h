// CSV files, as spreadsheets and course platforms write them.
#pragma once

#include "batch/basics.h"

typedef struct {
    GPtrArray *rows; // each a GPtrArray of text
    guint headings;  // the row that has them; titles may stand above it
    char separator;
    bool is_utf16;
    bool has_mark; // UTF-8's byte order mark
    bool has_crlf;
    bool quotes_all;
} Table;

// Is this row the headings of the table that the caller expects?
typedef bool IsHeadings(const Table *table, guint row);

// The separator is the comma, semicolon or tab with which some row is the headings. `expected` names those.
Table *table_read(const char *path, IsHeadings *is_headings, const char *expected, GError **error);

// In the form in which it was read.
bool table_save(const Table *table, const char *path, GError **error);

// A table of ours, with these headings. They are separated by commas.
Table *table_new(const char *headings);
void table_free(Table *table);

void table_add_row(Table *table);

// At the end of the last row. Text that a spreadsheet would run as a formula gets an apostrophe before it.
void table_add(Table *table, const char *text);

guint table_width(const Table *table, guint row);

// With plain spaces and none around it, or "" beyond the table's edge. It lasts until the program ends.
const char *table_cell(const Table *table, guint row, guint column);
void table_set(Table *table, guint row, guint column, const char *text);

// The first column whose cell in that row matches, or NO_COLUMN.
guint table_find(const Table *table, guint row, const char *pattern);
#define NO_COLUMN G_MAXUINT

// The row's cell under the first heading that matches.
const char *table_field(const Table *table, guint row, const char *heading);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)
