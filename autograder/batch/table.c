#include "batch/table.h"

#include "batch/code.h"

#include <csv.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_TABLE_MIB = 32, MAX_TITLE_ROWS = 20 };

static Table *table_without_rows(Table form)
{
    Table *table = g_new(Table, 1);
    *table = form;
    table->rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    return table;
}

Table *table_new(const char *headings)
{
    Table *table = table_without_rows((Table){.separator = ','});
    g_auto(GStrv) names = g_strsplit(headings, ",", -1);
    table_add_row(table);
    for (char **name = names; *name != NULL; name++)
        table_add(table, *name);
    return table;
}

void table_free(Table *table)
{
    g_ptr_array_unref(table->rows);
    g_free(table);
}

void table_add_row(Table *table)
{
    g_ptr_array_add(table->rows, g_ptr_array_new_with_free_func(g_free));
}

static GPtrArray *last_row(const Table *table)
{
    return table->rows->pdata[table->rows->len - 1];
}

void table_add(Table *table, const char *text)
{
    g_ptr_array_add(last_row(table), g_strconcat(matches("^\\s*[=+@-]", text) ? "'" : "", text, NULL));
}

guint table_width(const Table *table, guint row)
{
    return row < table->rows->len ? ((const GPtrArray *)table->rows->pdata[row])->len : 0;
}

const char *table_cell(const Table *table, guint row, guint column)
{
    if (column >= table_width(table, row))
        return "";
    g_autoptr(GString) text = g_string_new(((const GPtrArray *)table->rows->pdata[row])->pdata[column]);
    text_replace(text, "\u00A0", " ");
    return g_intern_string(g_strstrip(text->str));
}

void table_set(Table *table, guint row, guint column, const char *text)
{
    GPtrArray *cells = table->rows->pdata[row];
    while (cells->len <= column)
        g_ptr_array_add(cells, g_strdup(""));
    g_free(cells->pdata[column]);
    cells->pdata[column] = g_strdup(text);
}

guint table_find(const Table *table, guint row, const char *pattern)
{
    for (guint column = 0; column < table_width(table, row); column++)
        if (matches(pattern, table_cell(table, row, column)))
            return column;
    return NO_COLUMN;
}

const char *table_field(const Table *table, guint row, const char *heading)
{
    return table_cell(table, row, table_find(table, table->headings, heading));
}

static void take_cell(void *text, size_t length, void *table)
{
    g_ptr_array_add(last_row(table), g_strndup(length > 0 ? text : "", length));
}

static void take_row_end(G_GNUC_UNUSED int ending, void *table)
{
    table_add_row(table);
}

// libcsv would drop the spaces around a cell, and Canvas indents its "Points Possible".
static int is_never_space(G_GNUC_UNUSED unsigned char letter)
{
    return 0;
}

// Returns whether the quotes were in order. If not, the table ends with the row at fault.
static bool parse(Table *table, const GString *text)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser, table->separator);
    csv_set_space_func(&parser, is_never_space);
    table_add_row(table);
    bool parsed = csv_parse(&parser, text->str, text->len, take_cell, take_row_end, table) == text->len &&
                  csv_fini(&parser, take_cell, take_row_end, table) == 0;
    csv_free(&parser);
    if (parsed)
        g_ptr_array_remove_index(table->rows, table->rows->len - 1);
    return parsed;
}

static GString *read_text(const char *path, Table *form, GError **error)
{
    struct stat status;
    g_autofree char *bytes = NULL;
    gsize size;
    if (stat(path, &status) != 0)
        refuse(error, "cannot read %s: %s", path, g_strerror(errno));
    else if (!S_ISREG(status.st_mode) || status.st_size > MAX_TABLE_MIB << 20)
        refuse(error, "%s is not a file of at most %d MiB", path, MAX_TABLE_MIB);
    else
        g_file_get_contents(path, &bytes, &size, error);
    if (bytes == NULL)
        return NULL;
    g_autoptr(GString) text = g_string_new_len(bytes, (gssize)size);
    form->is_utf16 = text_from_utf16(text);
    form->has_mark = g_str_has_prefix(text->str, BYTE_ORDER_MARK);
    g_string_erase(text, 0, form->has_mark ? strlen(BYTE_ORDER_MARK) : 0);
    form->has_crlf = strstr(text->str, "\r\n") != NULL;
    form->quotes_all = text->str[0] == '"';
    if (strlen(text->str) == text->len)
        return g_steal_pointer(&text);
    refuse(error, "%s is not text. Save it as CSV, in UTF-8", path);
    return NULL;
}

Table *table_read(const char *path, IsHeadings *is_headings, const char *expected, GError **error)
{
    Table form = {0};
    g_autoptr(GString) text = read_text(path, &form, error);
    if (text == NULL)
        return NULL;
    for (const char *separator = ",;\t"; *separator != '\0'; separator++) {
        form.separator = *separator;
        g_autoptr(Table) table = table_without_rows(form);
        bool parsed = parse(table, text);
        for (; table->headings < MIN(table->rows->len, MAX_TITLE_ROWS); table->headings++) {
            if (table_width(table, table->headings) < 2 || !is_headings(table, table->headings))
                continue;
            if (!parsed)
                refuse(error, "%s, row %u: a quotation mark is out of place", path, table->rows->len);
            return parsed ? g_steal_pointer(&table) : NULL;
        }
    }
    refuse(error, "%s has no row of headings with %s", path, expected);
    return NULL;
}

// Any separator is quoted, since a spreadsheet may split at another than ours.
static void append_cell(const Table *table, GString *text, const char *cell)
{
    bool needs_quotes = strchr(cell, table->separator) != NULL || strpbrk(cell, "\"\r\n;\t") != NULL;
    if (!needs_quotes && !table->quotes_all) {
        g_string_append(text, cell);
        return;
    }
    size_t start = text->len, size = csv_write(NULL, 0, cell, strlen(cell));
    csv_write(g_string_set_size(text, start + size)->str + start, size, cell, strlen(cell));
}

bool table_save(const Table *table, const char *path, GError **error)
{
    g_autoptr(GString) text = g_string_new(table->has_mark ? BYTE_ORDER_MARK : "");
    FOR_EACH_POINTER (const GPtrArray, cells, table->rows) {
        for (guint column = 0; column < cells->len; column++) {
            if (column > 0)
                g_string_append_c(text, table->separator);
            append_cell(table, text, cells->pdata[column]);
        }
        g_string_append(text, table->has_crlf ? "\r\n" : "\n");
    }
    if (!table->is_utf16)
        return file_save(path, text->str, (gssize)text->len, error);
    gsize size;
    g_autofree char *wide = g_convert(text->str, (gssize)text->len, "UTF-16", "UTF-8", NULL, &size, error);
    return wide != NULL && file_save(path, wide, (gssize)size, error);
}
