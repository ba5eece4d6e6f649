#include "batch/copies.h"

#include "batch/table.h"

#include <string.h>

static void copies_free(gpointer data)
{
    Copies *copies = data;
    g_ptr_array_unref(copies->students);
    g_free(copies);
}

GPtrArray *copies_find(const Roster *roster)
{
    const Course *course = roster->store->course;
    GPtrArray *groups = g_ptr_array_new_with_free_func(copies_free);
    g_autoptr(GHashTable) by_fingerprint = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH_POINTER (Student, student, roster->students) {
        const Candidate *file = student->choice.candidate;
        if (file == NULL || strcmp(file->fingerprint, course->skeleton_fingerprint) == 0)
            continue;
        Copies *copies = g_hash_table_lookup(by_fingerprint, file->fingerprint);
        if (copies == NULL) {
            copies = g_new(Copies, 1);
            *copies = (Copies){g_ptr_array_new(), g_hash_table_lookup(course->answers, file->fingerprint)};
            g_hash_table_insert(by_fingerprint, file->fingerprint, copies);
            g_ptr_array_add(groups, copies);
        }
        g_ptr_array_add(copies->students, student);
    }
    for (guint i = groups->len; i > 0; i--) {
        const Copies *copies = groups->pdata[i - 1];
        if (copies->students->len == 1 && copies->answer == NULL)
            g_ptr_array_remove_index(groups, i - 1);
    }
    return groups;
}

bool copies_save(const GPtrArray *groups, const char *path, GError **error)
{
    g_autoptr(Table) table = table_new("group,student,id,shipped_answer");
    for (guint i = 0; i < groups->len; i++) {
        const Copies *copies = groups->pdata[i];
        g_autofree char *number = g_strdup_printf("%u", i + 1);
        FOR_EACH_POINTER (const Student, student, copies->students) {
            table_add_row(table);
            table_add(table, number);
            table_add(table, student->name);
            table_add(table, student->id);
            table_add(table, copies->answer != NULL ? copies->answer : "");
        }
    }
    return table_save(table, path, error);
}
