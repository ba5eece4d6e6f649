#include "batch/layouts.h"

#include <string.h>

const char *const LAYOUT_NAMES[] = {[LAYOUT_AUTO] = "auto",
                                    [LAYOUT_MOODLE] = "moodle",
                                    [LAYOUT_BLACKBOARD] = "blackboard",
                                    [LAYOUT_CANVAS] = "canvas",
                                    [LAYOUT_FOLDER] = "folder"};

// <Full Name>_<participant>_assignsubmission_file[_[<file>]]
#define MOODLE "^(.*?)_(\\d+)_assignsubmission_[a-z]+(?:_(.*))?$"

// <assignment>_<username>_attempt_<time>_<file>, and a receipt that ends <time>.txt
#define BLACKBOARD "^(.*?[^_])_attempt_(\\d{4}-\\d\\d-\\d\\d)-(\\d\\d)-(\\d\\d)-(\\d\\d)(?:_(.*)|\\.txt)$"

// <name>[_LATE]_<user>_<attachment>_<file>. Text and links have no attachment.
#define CANVAS_END "(?:(\\d+)_(.*)|((?:text|link)\\.html))$"
#define CANVAS_USER_ON "(_LATE)?_(\\d+)_" CANVAS_END
#define CANVAS "^(?|(anon)()_(?!LATE_)([a-z0-9]+)|()(LATE)_anon_([a-z0-9]+)|(.*?)(_LATE)?_(\\d+))_" CANVAS_END
enum { CANVAS_NAME = 1, CANVAS_LATE, CANVAS_USER, CANVAS_ATTACHMENT, CANVAS_FILE, CANVAS_PAGE };

static const char *const PATTERNS[] = {
    [LAYOUT_MOODLE] = MOODLE, [LAYOUT_BLACKBOARD] = BLACKBOARD, [LAYOUT_CANVAS] = CANVAS};

enum { MAX_DIGITS = 20, MAX_FILE_NAME = 100, HASH_DIGITS = 16 };

// On a tie the pattern that is least easily met by chance wins.
Layout layout_of(const GPtrArray *names)
{
    Layout best = LAYOUT_FOLDER;
    guint most = 0;
    for (Layout layout = LAYOUT_MOODLE; layout < LAYOUT_FOLDER; layout++) {
        guint count = 0;
        FOR_EACH_POINTER (const char, name, names)
            count += matches(PATTERNS[layout], name);
        if (count > most && 2 * count >= names->len) {
            best = layout;
            most = count;
        }
    }
    return best;
}

static bool is_known(const Naming *naming, const char *id)
{
    g_autofree char *lower = g_ascii_strdown(id, -1);
    return g_hash_table_contains(naming->known_ids, lower);
}

// Titles and usernames both hold underscores. The title is a start that all names share: the one that leaves
// most known usernames, and the longest of those.
static size_t title_length(const Naming *naming, const GPtrArray *stems)
{
    const char *first = stems->len > 0 ? stems->pdata[0] : "";
    size_t best = 0;
    guint most = 0;
    for (const char *end = first; (end = strchr(end, '_')) != NULL;) {
        size_t length = ++end - first;
        guint known = 0;
        FOR_EACH_POINTER (const char, stem, stems) {
            if (strncmp(stem, first, length) != 0)
                return best;
            known += is_known(naming, stem + length);
        }
        if (known >= most) {
            best = length;
            most = known;
        }
    }
    return best;
}

static size_t commonest_length(const GPtrArray *numbers)
{
    guint counts[MAX_DIGITS + 1] = {0};
    size_t best = 0;
    FOR_EACH_POINTER (const char, number, numbers)
        counts[MIN(strlen(number), MAX_DIGITS)]++;
    for (size_t length = 1; length <= MAX_DIGITS; length++)
        if (counts[length] > 0 && (best == 0 || counts[length] >= counts[best]))
            best = length;
    return best;
}

static GPtrArray *group_of_each(const char *pattern, int group, const GPtrArray *names)
{
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH_POINTER (const char, name, names) {
        g_auto(GStrv) groups = match_groups(pattern, name);
        if (groups != NULL)
            g_ptr_array_add(found, g_strdup(groups[group]));
    }
    return found;
}

Naming naming_new(Layout layout, const GPtrArray *names, GHashTable *known_ids)
{
    Naming naming = {layout, known_ids};
    g_autoptr(GPtrArray) stems = group_of_each(BLACKBOARD, 1, names);
    g_autoptr(GPtrArray) attachments = group_of_each(CANVAS, CANVAS_ATTACHMENT, names);
    naming.title_length = title_length(&naming, stems);
    naming.attachment_digits = commonest_length(attachments);
    return naming;
}

char *name_printable(const char *name)
{
    GString *text = g_string_new(NULL);
    for (const char *at = name; *at != '\0';) {
        gunichar letter = g_utf8_get_char_validated(at, -1);
        if (g_unichar_validate(letter) && !g_unichar_iscntrl(letter)) {
            g_string_append_unichar(text, letter);
            at = g_utf8_next_char(at);
        } else {
            g_string_append_printf(text, "\\x%02x", (unsigned char)*at++);
        }
    }
    return g_string_free(text, FALSE);
}

char *name_for_file(const char *id)
{
    g_autofree char *escaped = g_uri_escape_string(id, "@ ", TRUE);
    if (escaped[0] != '.' && escaped[0] != '-' && escaped[0] != '\0' && strlen(escaped) <= MAX_FILE_NAME)
        return g_steal_pointer(&escaped);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, id, -1);
    return g_strdup_printf("id+%.*s", HASH_DIGITS, hash);
}

static Name name_new(Layout layout, const char *id, const char *student, const char *file)
{
    return (Name){name_printable(id), name_printable(student[0] != '\0' ? student : id), g_strdup(""),
                  g_strdup(file), .layout = layout};
}

// How well a reading's two numbers pass for a user's and an attachment's. 0 is not at all.
static int canvas_fit(const Naming *naming, GStrv reading)
{
    size_t digits = strlen(reading[CANVAS_ATTACHMENT]);
    return 4 * is_known(naming, reading[CANVAS_USER]) + 2 * (digits == naming->attachment_digits) +
           (digits == 0 || digits + 1 >= naming->attachment_digits);
}

// The next reading in which this one's user is still part of the name, or NULL. If `adjacent`, only the one
// whose user is this one's attachment.
static GStrv next_canvas_reading(const char *text, GStrv reading, bool adjacent)
{
    if (reading[CANVAS_LATE][0] != '\0')
        return NULL;
    size_t length = strlen(reading[CANVAS_NAME]) + strlen("_") + strlen(reading[CANVAS_USER]);
    GStrv next = match_groups(adjacent ? "^()" CANVAS_USER_ON : "^(.*?)" CANVAS_USER_ON, text + length);
    if (next != NULL) {
        length += strlen(next[CANVAS_NAME]);
        g_free(next[CANVAS_NAME]);
        next[CANVAS_NAME] = g_strndup(text, length);
    }
    return next;
}

// In team_2_4711_990123_lab3.cu the name may end in a number, or the file may start with one. We go at most
// one number past the first reading that fits at all, so the id is never a number that the student wrote.
static Name canvas_name(const Naming *naming, const char *text)
{
    g_auto(GStrv) reading = match_groups(CANVAS, text);
    for (int fit = 0; fit == 0;) {
        fit = canvas_fit(naming, reading);
        g_auto(GStrv) next = next_canvas_reading(text, reading, fit > 0);
        if (next == NULL || (fit > 0 && canvas_fit(naming, next) <= fit))
            break;
        g_strfreev(reading);
        reading = g_steal_pointer(&next);
    }
    Name name = name_new(LAYOUT_CANVAS, reading[CANVAS_USER],
                         matches("^LATE_anon_", text) ? "anon" : reading[CANVAS_NAME],
                         reading[reading[CANVAS_PAGE][0] != '\0' ? CANVAS_PAGE : CANVAS_FILE]);
    name.late = reading[CANVAS_LATE][0] != '\0';
    return name;
}

static Name blackboard_name(const Naming *naming, GStrv groups)
{
    const char *username = groups[1] + MIN(naming->title_length, strlen(groups[1]) - 1);
    Name name = name_new(LAYOUT_BLACKBOARD, username, "", groups[6][0] != '\0' ? groups[6] : NULL);
    g_free(name.attempt);
    name.attempt = g_strdup_printf("%s %s:%s:%s", groups[2], groups[3], groups[4], groups[5]);
    return name;
}

static Name plain_name(const char *name, bool is_folder)
{
    g_auto(GStrv) stem =
        is_folder
            ? NULL
            : match_groups("^(.+?)(?:" ARCHIVE_ENDING "|\\.(?:cu|cuh|c|cc|cpp|h|txt|pdf|docx?))+$", name);
    return name_new(LAYOUT_FOLDER, stem != NULL ? stem[1] : name, "", is_folder ? "" : name);
}

Name name_parse(const Naming *naming, const char *name, bool is_folder)
{
    g_auto(GStrv) groups =
        naming->layout == LAYOUT_FOLDER ? NULL : match_groups(PATTERNS[naming->layout], name);
    switch (groups == NULL ? LAYOUT_FOLDER : naming->layout) {
    case LAYOUT_MOODLE: return name_new(LAYOUT_MOODLE, groups[2], groups[1], groups[3]);
    case LAYOUT_BLACKBOARD: return blackboard_name(naming, groups);
    case LAYOUT_CANVAS: return canvas_name(naming, name);
    default: return plain_name(name, is_folder);
    }
}

void name_clear(Name *name)
{
    g_free(name->id);
    g_free(name->student);
    g_free(name->attempt);
    g_free(name->file);
}
