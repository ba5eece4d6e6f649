// The download is walked twice: first for its names alone, which say how to read each of them.
#include "batch/download.h"

#include <string.h>

enum { MAX_STUDENTS = 10000, MAX_WRAPPERS = 3, MAX_RECEIPT_BYTES = 1 << 20 };

// At the top of a download, these are nobody's.
#define LITTER "^(__MACOSX|\\.(?!\\.$).*|Thumbs\\.db|desktop\\.ini|)$"

typedef struct {
    const Download *download;
    Roster *roster;
    GString *wrapper;       // folders around the whole download, as "a/b/"
    GHashTable *top;        // the names just inside those
    bool has_top_file;      // is one of them not a folder?
    GHashTable *full_names; // from Blackboard's receipts, by username
    Naming naming;
} Reading;

// `rest` is the path below the name `top`, or "".
typedef bool Visitor(Reading *reading, Entries *entries, const Entry *entry, const char *top,
                     const char *rest, GError **error);

static bool walk(Reading *reading, Visitor *visit, GError **error)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(Entries) entries = entries_open(reading->download->path, reading->download->skipped, &problem);
    for (const Entry *entry; entries != NULL && (entry = entries_next(entries, &problem)) != NULL;) {
        if (!g_str_has_prefix(entry->path, reading->wrapper->str))
            continue;
        const char *path = entry->path + reading->wrapper->len;
        path += strspn(path, "/");
        g_autofree char *top = g_strndup(path, strcspn(path, "/"));
        const char *rest = path + strlen(top);
        if (!matches(LITTER, top) && !visit(reading, entries, entry, top, rest + (rest[0] == '/'), error))
            return false;
    }
    return problem == NULL || refuse(error, "cannot read %s: %s", reading->download->path, problem->message);
}

// A receipt begins "Name: Full Name (username)".
static void read_receipt(Reading *reading, Entries *entries, const char *top)
{
    g_auto(Name) name = name_parse(&(Naming){LAYOUT_BLACKBOARD}, top, false);
    g_autoptr(GString) text = name.file == NULL ? entries_read(entries, MAX_RECEIPT_BYTES, NULL) : NULL;
    g_auto(GStrv) line =
        text == NULL ? NULL
                     : match_groups("^[^:\\n]{1,20}: *([^\\n]{1,200}) \\(([^()\\n]{1,200})\\)", text->str);
    if (line != NULL)
        g_hash_table_insert(reading->full_names, g_strdup(line[2]), name_printable(line[1]));
}

// In another platform's download a student could have written them.
static void use_receipts(Reading *reading, Layout layout)
{
    if (layout != LAYOUT_BLACKBOARD)
        g_hash_table_remove_all(reading->full_names);
    g_autofree gpointer *usernames = g_hash_table_get_keys_as_array(reading->full_names, NULL);
    for (gpointer *username = usernames; *username != NULL; username++)
        g_hash_table_add(reading->download->known_ids, g_ascii_strdown(*username, -1));
}

static bool note_name(Reading *reading, Entries *entries, const Entry *entry, const char *top,
                      const char *rest, GError **error)
{
    enum { FILES_EACH = 10 };
    reading->has_top_file |= rest[0] == '\0' && entry->kind != ENTRY_FOLDER;
    if (rest[0] == '\0' && entry->kind == ENTRY_FILE)
        read_receipt(reading, entries, top);
    g_hash_table_add(reading->top, g_strdup(top));
    return g_hash_table_size(reading->top) <= MAX_STUDENTS * FILES_EACH ||
           refuse(error, "%s has more than %d files at its top", reading->download->path,
                  MAX_STUDENTS * FILES_EACH);
}

static GPtrArray *survey(Reading *reading, GError **error)
{
    g_hash_table_remove_all(reading->top);
    reading->has_top_file = false;
    if (!walk(reading, note_name, error))
        return NULL;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autofree gpointer *keys = g_hash_table_get_keys_as_array(reading->top, NULL);
    texts_add_all(names, (const char *const *)keys);
    return names;
}

// Are these the names inside a folder that wraps a class, and not inside one student's folder?
static bool is_class(const Reading *reading, const GPtrArray *names)
{
    g_autofree char *students_own =
        g_strdup_printf("^(%s.*|Makefile|labs)$", reading->roster->store->course->pattern);
    if (layout_of(names) != LAYOUT_FOLDER)
        return true;
    guint own = 0;
    FOR_EACH_POINTER (const char, name, names)
        own += matches(students_own, name);
    return names->len > 1 && own == 0 && !g_file_test(reading->download->path, G_FILE_TEST_IS_DIR);
}

// The names at the top, once any folders around the whole download are set aside.
static GPtrArray *find_top(Reading *reading, GError **error)
{
    g_autoptr(GPtrArray) outermost = survey(reading, error);
    g_autoptr(GPtrArray) names = outermost == NULL ? NULL : g_ptr_array_ref(outermost);
    for (int depth = 0; names != NULL && names->len == 1 && !reading->has_top_file &&
                        layout_of(names) == LAYOUT_FOLDER && depth < MAX_WRAPPERS;
         depth++) {
        g_string_append_printf(reading->wrapper, "%s/", (char *)names->pdata[0]);
        g_ptr_array_unref(names);
        names = survey(reading, error);
        if (names != NULL && is_class(reading, names))
            return g_steal_pointer(&names);
    }
    g_string_truncate(reading->wrapper, 0);
    return names == NULL ? NULL : g_steal_pointer(&outermost);
}

static Student *student_named(Reading *reading, const Name *name, GError **error)
{
    Roster *roster = reading->roster;
    const char *full_name = g_hash_table_lookup(reading->full_names, name->id);
    if (full_name == NULL)
        full_name = name->student;
    Student *student = roster_find(roster, name->id);
    if (student == NULL && roster->students->len < MAX_STUDENTS)
        return roster_add(roster, name->id, full_name, name->layout);
    if (student == NULL)
        refuse(error, "%s holds more than %d students", reading->download->path, MAX_STUDENTS);
    else if (name->layout != student->layout || strcmp(student->name, full_name) == 0)
        return student;
    else
        refuse(
            error,
            "read as a download from %s, %s and %s both have the id %s. If it is none, add --layout folder",
            LAYOUT_NAMES[name->layout], student->name, full_name, name->id);
    return NULL;
}

static bool add_entry(Reading *reading, Entries *entries, const Entry *entry, const char *top,
                      const char *rest, GError **error)
{
    if (strcmp(top, "..") == 0) {
        roster_warn(reading->roster, "%s leads out of the download, and was left out", entry->path);
        return true;
    }
    g_auto(Name) name = name_parse(&reading->naming, top, rest[0] != '\0' || entry->kind == ENTRY_FOLDER);
    Student *student = student_named(reading, &name, error);
    if (student == NULL)
        return false;
    student->late |= name.late;
    int newer = strcmp(name.attempt, student->attempt);
    if (newer > 0) { // only the latest attempt counts
        handin_free(student->handin);
        student->handin = handin_new(reading->roster->store);
        g_free(student->attempt);
        student->attempt = g_strdup(name.attempt);
    }
    if (newer < 0 || name.file == NULL)
        return true;
    g_autofree char *path =
        g_strconcat(name.file, name.file[0] != '\0' && rest[0] != '\0' ? "/" : "", rest, NULL);
    return handin_add(student->handin, entries, entry, path, error);
}

bool download_read(const Download *download, Roster *roster, GError **error)
{
    g_autoptr(GString) wrapper = g_string_new(NULL);
    g_autoptr(GHashTable) top = text_set_new();
    g_autoptr(GHashTable) full_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Reading reading = {download, roster, wrapper, top, .full_names = full_names};
    g_autoptr(GPtrArray) names = find_top(&reading, error);
    if (names == NULL)
        return false;
    Layout layout = download->layout != LAYOUT_AUTO ? download->layout : layout_of(names);
    use_receipts(&reading, layout);
    reading.naming = naming_new(layout, names, download->known_ids);
    return walk(&reading, add_entry, error) &&
           (roster->students->len > 0 || refuse(error, "%s holds no submission", download->path));
}
