// streamlab hint: grades a file, and shows one more of the hints for its first failing exercise.
#include "cli/commands.h"

#include "base/kit_paths.h"
#include "base/text.h"
#include "report/page.h"
#include "report/terminal.h"

#include <stdlib.h>

enum { WIDTH = 80 };

// In hints.md, an exercise's hints are the numbered list under "## Exercise N".
static GPtrArray *read_hints(const char *lab, uint32_t exercise)
{
    g_autofree char *path = kit_source_path("labs", lab, "hints.md", NULL), *page = text_of_file(path);
    g_autofree char *heading = g_strdup_printf("^## Exercise %u\\b.*$", exercise);
    GPtrArray *hints = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) halves = g_regex_split_simple(heading, page, G_REGEX_MULTILINE, 0);
    if (g_strv_length(halves) < 2)
        return hints;
    g_auto(GStrv) sections = g_regex_split_simple("^## ", halves[1], G_REGEX_MULTILINE, 0);
    g_auto(GStrv) items =
        g_regex_split_simple("^\\d+\\. ", sections[0] != NULL ? sections[0] : "", G_REGEX_MULTILINE, 0);
    for (guint i = 1; i < g_strv_length(items); i++) {
        g_auto(GStrv) words = g_regex_split_simple("\\s+", g_strstrip(items[i]), 0, 0);
        g_ptr_array_add(hints, g_strjoinv(" ", words));
    }
    return hints;
}

// How many have been shown is kept in the user's cache, for each file and exercise. Returns one more.
static guint count_hint(const Result *result, uint32_t exercise, guint most)
{
    g_autofree char *real = realpath(result->file, NULL),
                    *folder = g_build_filename(g_get_user_cache_dir(), "streamlab", NULL);
    g_autofree char *digest =
        g_compute_checksum_for_string(G_CHECKSUM_SHA1, real != NULL ? real : result->file, -1);
    g_autofree char *path = g_strdup_printf("%s/hints-%s-%u-%s", folder, result->lab, exercise, digest),
                    *before = text_of_file(path);
    guint64 shown = g_ascii_strtoull(before, NULL, 10);
    guint count = (guint)MIN(shown, most - 1) + 1;
    g_autofree char *text = g_strdup_printf("%u\n", count);
    g_autoptr(GError) error = NULL;
    g_mkdir_with_parents(folder, 0700);
    if (!g_file_set_contents(path, text, -1, &error))
        g_printerr("streamlab: cannot remember this hint, so the next is only in hints.md: %s\n",
                   error->message);
    return count;
}

static void put_hints(Page *page, const Result *result, const ExerciseResult *exercise)
{
    g_autoptr(GPtrArray) hints = read_hints(result->lab, exercise->number);
    Score score = exercise_score(exercise);
    put(page, BOLD, "Exercise %u. %s", exercise->number, exercise->title);
    put(page, NULL, " (%d/%d)\n\n", score.earned, score.possible);
    if (hints->len == 0) {
        put(page, NULL, "This exercise has no hints.\n");
        return;
    }
    guint count = count_hint(result, exercise->number, hints->len);
    for (guint i = 0; i < count; i++) {
        g_autofree char *label = g_strdup_printf("Hint %u of %u: ", i + 1, hints->len);
        put_wrapped(page, WIDTH, i + 1 == count ? BOLD : FAINT, label, hints->pdata[i]);
    }
    put(page, NULL, "\n%s\n",
        count < hints->len ? "Try that first. Ask again for the next hint."
                           : "That is the last hint. The grade's report names the lines at fault.");
}

ExitStatus command_hint(const Options *options)
{
    g_autoptr(Result) result = result_new();
    command_grade(options, result);
    const ExerciseResult *failing = result_first_failing(result);
    if (result->interruption.reason != NULL || (failing != NULL && failing->interruption.is_kits)) {
        terminal_report(stdout, result, false);
        puts("That comes first, before any hint.");
        return result_exit_status(result);
    }
    Page page = page_for(stdout);
    if (failing != NULL)
        put_hints(&page, result, failing);
    else
        put(&page, NULL, "%s full marks, and needs no hint.\n",
            options->exercise != 0 ? "That exercise has" : "Your file has");
    page_print(&page, stdout);
    return EXIT_CLEAN;
}
