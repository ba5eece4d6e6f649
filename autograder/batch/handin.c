#include "batch/handin.h"

#include "batch/code.h"
#include "batch/layouts.h"

#include <string.h>

// For one student. docs/batch.md explains each.
enum {
    MAX_NESTING = 3,
    MAX_ARCHIVE_MIB = 256,
    MAX_UNPACKED_MIB = 1024,
    MAX_ENTRIES = 50000,
    MAX_SOURCE_MIB = 4,
    MAX_ALL_SOURCES_MIB = 64,
    MAX_REMEMBERED = 20, // paths, for a message
};

#define MIB(count) ((guint64)(count) << 20)

// What systems and tools leave behind.
#define LITTER "(^|/)(__MACOSX|\\.[^/]+|Thumbs\\.db|desktop\\.ini)(/|$)"

// The kit's own files, when a student hands all of it in. An edited skeleton.cu may be the student's work.
#define KITS_OWN                                                                                             \
    "(^|/)(autograder|bench|kernels|packaging|slides|build/(obj|lib|share|sanitized|slides)|"                \
    "solutions/lab\\d+-[^/]*|lab\\d+-[^/]*/solution)(/|$)|(^|/)lab\\d+-[^/]*/(snippets\\.cu|timing\\.cu|"    \
    "scenarios\\.c|suite\\.c)$"

#define SOURCE_ENDING "\\.(cu|c|cc|cpp|cxx)( ?\\(\\d+\\)|-\\d+)?(\\.txt)*$"

// How surely a file is the student's work. Two different files of the highest rank need a person.
typedef enum { RANK_NONE, RANK_SPARE_SKELETON, RANK_ANY_CUDA, RANK_LAB_CODE, RANK_NAMED } Rank;

struct Handin {
    const Store *store;
    Candidate best;
    Rank rank;
    GPtrArray *rivals; // paths, of the same rank as `best` and with other code
    GPtrArray *others; // paths of files that are no candidates
    char *obstacle;    // why not all could be looked at
    char *near_miss;   // why a file that seemed to be the source is not
    char *empty;       // the path of an empty source
    char *own_header;
    guint entries;
    guint64 unpacked;
    guint64 source_bytes;
};

static void candidate_clear(Candidate *candidate)
{
    g_free(candidate->path);
    g_free(candidate->sha256);
    g_free(candidate->source);
    g_free(candidate->fingerprint);
}

Handin *handin_new(const Store *store)
{
    Handin *handin = g_new(Handin, 1);
    *handin = (Handin){store, .rivals = g_ptr_array_new_with_free_func(g_free),
                       .others = g_ptr_array_new_with_free_func(g_free)};
    return handin;
}

void handin_free(Handin *handin)
{
    candidate_clear(&handin->best);
    g_ptr_array_unref(handin->rivals);
    g_ptr_array_unref(handin->others);
    g_free(handin->obstacle);
    g_free(handin->near_miss);
    g_free(handin->empty);
    g_free(handin->own_header);
    g_free(handin);
}

// The first note stays.
G_GNUC_PRINTF(2, 3) static void note(char **field, const char *format, ...)
{
    g_autofree char *text = TEXT_FORMAT(format);
    if (*field == NULL)
        *field = name_printable(text);
}

static void remember(GPtrArray *paths, const char *path)
{
    if (paths->len < MAX_REMEMBERED)
        g_ptr_array_add(paths, name_printable(path));
}

static bool is_named_for_lab(const Handin *handin, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return matches(handin->store->course->pattern, name) && matches(SOURCE_ENDING "|\\.txt$", name);
}

// What a file includes says more than its name, which platforms and people change.
static Rank rank_of(Handin *handin, const char *path, const char *code, const char *fingerprint)
{
    const Course *course = handin->store->course;
    g_autofree char *own =
        g_strdup_printf("#\\s*include\\s*[\"<]([^\"<>\\n]{0,200}/)?%s\\.h", course->short_name);
    bool named = is_named_for_lab(handin, path);
    if (strcmp(fingerprint, course->skeleton_fingerprint) == 0)
        return named ? RANK_LAB_CODE : RANK_SPARE_SKELETON;
    if (matches(own, code))
        return named ? RANK_NAMED : RANK_LAB_CODE;
    g_auto(GStrv) other = match_groups("#\\s*include\\s*[\"<](?:[^\"<>\\n]{0,200}/)?lab(\\d+)\\.h", code);
    if (other != NULL)
        note(&handin->near_miss, "%s is written for lab %s", path, other[1]);
    if (other != NULL || !matches(SOURCE_ENDING, path))
        return RANK_NONE;
    return named ? RANK_NAMED : matches("\\.cu$", path) ? RANK_ANY_CUDA : RANK_NONE;
}

// Of two files with the same code, the one with the shorter path stands for both.
static bool offer(Handin *handin, Rank rank, Candidate candidate, const char *code, GError **error)
{
    const Candidate *best = &handin->best;
    bool ties = rank == handin->rank, same = ties && strcmp(candidate.fingerprint, best->fingerprint) == 0;
    if (ties && !same)
        remember(handin->rivals, candidate.path);
    if (rank > handin->rank)
        g_ptr_array_set_size(handin->rivals, 0);
    else if (!same || strlen(candidate.path) >= strlen(best->path))
        return true;
    candidate_clear(&handin->best);
    handin->best = (Candidate){name_printable(candidate.path), g_strdup(candidate.sha256),
                               store_add_source(handin->store, code, error), g_strdup(candidate.fingerprint),
                               candidate.mended};
    handin->rank = rank;
    return handin->best.source != NULL;
}

// A file that cannot be read is an obstacle only if it may be the one to grade.
static char **note_for_unread(Handin *handin, const char *path)
{
    return is_named_for_lab(handin, path) && matches(SOURCE_ENDING, path) ? &handin->obstacle
                                                                          : &handin->near_miss;
}

static bool add_text(Handin *handin, Entries *entries, const char *path, GError **error)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(GString) bytes = entries_read(entries, MIB(MAX_SOURCE_MIB), &problem);
    if (bytes == NULL) {
        note(note_for_unread(handin, path), "%s cannot be read: %s", path, problem->message);
        return true;
    }
    if ((handin->source_bytes += bytes->len) > MIB(MAX_ALL_SOURCES_MIB))
        note(&handin->obstacle, "it holds more than %d MiB of source files", MAX_ALL_SOURCES_MIB);
    bool mended;
    g_autofree char *sha256 =
                        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)bytes->str, bytes->len),
                    *code = code_from_bytes(bytes, &mended);
    if (code == NULL) {
        note(note_for_unread(handin, path), "%s is not plain text, in UTF-8 or in UTF-16 with its mark",
             path);
        return true;
    }
    g_autofree char *fingerprint = code_fingerprint(code);
    if (matches("\\.(h|cuh|hpp)$", path)) {
        if (!g_hash_table_contains(handin->store->course->headers, fingerprint))
            note(&handin->own_header, "%s", path);
        return true;
    }
    Rank rank = RANK_NONE;
    if (code[strspn(code, " \t\n")] == '\0')
        note(&handin->empty, "%s", path);
    else
        rank = rank_of(handin, path, code, fingerprint);
    return rank == RANK_NONE ||
           offer(handin, rank, (Candidate){(char *)path, sha256, NULL, fingerprint, mended}, code, error);
}

static bool add_entry(Handin *handin, Entries *entries, const Entry *entry, const char *path, int depth,
                      GError **error);

typedef struct {
    Handin *handin;
    Entries *entries;
    const char *path;
    int depth;
} Archive;

static bool walk_archive(const Archive *archive, GError **error)
{
    Handin *handin = archive->handin;
    g_autoptr(GError) problem = NULL;
    guint64 counted = 0;
    for (const Entry *entry;
         handin->obstacle == NULL && (entry = entries_next(archive->entries, &problem)) != NULL;) {
        handin->unpacked += entries_unpacked(archive->entries) - counted;
        counted = entries_unpacked(archive->entries);
        if (handin->unpacked > MIB(MAX_UNPACKED_MIB))
            note(&handin->obstacle, "%s unpacks to more than %d MiB", archive->path, MAX_UNPACKED_MIB);
        if (++handin->entries > MAX_ENTRIES)
            note(&handin->obstacle, "%s holds more than %d files", archive->path, MAX_ENTRIES);
        g_autofree char *inner = g_strconcat(archive->path, "/", entry->path, NULL);
        if (!add_entry(handin, archive->entries, entry, inner, archive->depth, error))
            return false;
    }
    if (problem != NULL)
        note(&handin->obstacle, "%s cannot be read: %s", archive->path, problem->message);
    return true;
}

static const char *obstacle_in(void *archive)
{
    walk_archive(archive, NULL);
    return ((const Archive *)archive)->handin->obstacle;
}

// The rehearsal of the outermost archive covers those inside it.
static bool add_archive(Handin *handin, Entries *outer, const char *path, int depth, GError **error)
{
    if (depth > MAX_NESTING) {
        note(&handin->obstacle, "its archives are nested more than %d deep", MAX_NESTING);
        return true;
    }
    g_autoptr(GError) problem = NULL;
    g_autoptr(Entries) entries = entries_open_inner(outer, MIB(MAX_ARCHIVE_MIB), &problem);
    Archive archive = {handin, entries, path, depth};
    g_autofree char *obstacle = entries == NULL
                                    ? g_strdup_printf("%s cannot be read: %s", path, problem->message)
                                : depth == 1 ? entries_rehearse(obstacle_in, &archive)
                                             : NULL;
    if (obstacle != NULL)
        note(&handin->obstacle, "%s", obstacle);
    return walk_archive(&archive, error);
}

static bool add_entry(Handin *handin, Entries *entries, const Entry *entry, const char *path, int depth,
                      GError **error)
{
    if (matches("(^|/)\\.\\.(/|$)", path) || entry->path[0] == '/')
        note(&handin->obstacle, "the path %s leads out of the submission", path);
    if (handin->obstacle != NULL || entry->kind == ENTRY_FOLDER || matches(LITTER, path))
        return true;
    bool is_kits = matches(KITS_OWN, path), is_archive = matches(ARCHIVE_ENDING "$", path),
         is_text = matches(SOURCE_ENDING "|\\.(txt|h|cuh|hpp)$", path);
    remember(handin->others, path);
    if (is_kits)
        return true;
    if (entry->kind == ENTRY_LINK) {
        note(note_for_unread(handin, path), "%s is a link, and links are not followed", path);
        return true;
    }
    if (is_archive)
        return add_archive(handin, entries, path, depth + 1, error);
    return !is_text || add_text(handin, entries, path, error);
}

bool handin_add(Handin *handin, Entries *entries, const Entry *entry, const char *path, GError **error)
{
    return add_entry(handin, entries, entry, path, 0, error);
}

static Choice without_source(Status status, char *cause)
{
    return (Choice){.status = status, .cause = cause};
}

Choice handin_choice(const Handin *handin)
{
    if (handin->obstacle != NULL)
        return without_source(STATUS_NEEDS_PERSON, g_strdup(handin->obstacle));
    if (handin->rivals->len > 0) {
        g_autofree char *rivals = list_briefly(handin->rivals);
        return without_source(
            STATUS_NEEDS_PERSON,
            g_strdup_printf("more than one file may be the work: %s, %s", handin->best.path, rivals));
    }
    // Beside a file that is unread, empty or for another lab, a stray .cu file is no safe choice.
    bool in_doubt = handin->near_miss != NULL || handin->empty != NULL;
    if (handin->rank >= (in_doubt ? RANK_LAB_CODE : RANK_SPARE_SKELETON))
        return (Choice){&handin->best, .own_header = handin->own_header};
    if (handin->near_miss != NULL)
        return without_source(STATUS_NEEDS_PERSON, g_strdup(handin->near_miss));
    if (handin->empty != NULL && handin->others->len == 1)
        return without_source(STATUS_NOTHING_SUBMITTED, g_strdup_printf("%s is empty", handin->empty));
    if (handin->others->len == 0)
        return without_source(STATUS_NOTHING_SUBMITTED, g_strdup("there is no file"));
    g_autofree char *others = list_briefly(handin->others);
    return without_source(
        STATUS_NEEDS_PERSON,
        handin->empty != NULL
            ? g_strdup_printf("%s is empty; it holds %s", handin->empty, others)
            : g_strdup_printf("it has no %s, only %s", handin->store->course->file, others));
}
