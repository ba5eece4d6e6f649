// The lectures and handouts that `make slides` builds, and the examples that they quote.
#include "tests/kit.h"

#include "base/text.h"

#include "judge/explain/findings.h"

#include <stdlib.h>
#include <string.h>

#define SLIDES KIT_BUILD "/slides"
#define PARTS KIT_BUILD "/slide-parts"
#define EVERY_PAGE SLIDES "/{,*/,*/*/}*.html"
#define EVERY_EXAMPLE "slides/lab*/examples/*.cu"

enum { FEWEST_SLIDES = 20, MOST_SLIDES = 30 };

// Shell assignments of $unzip and $build_deck.
static char *tools;

// Before each test. It takes no time once everything is built.
static void build_slides(void)
{
    kit_must("make slides BUILD=" KIT_BUILD);
    g_autoptr(Outcome) found = kit_shell("make slide-test-tools BUILD=" KIT_BUILD);
    ck_assert_outcome(found, found->status == 0);
    tools = g_strdup(found->out);
}

static char *replaced(const char *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_DOTALL, 0, NULL);
    return g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
}

// ---- Examples ----

// In the simulator, `make slides` has run it already.
static Outcome *run_example(const char *path, const char *source)
{
    if (strcmp(suites_device(), "gpu") == 0) {
        g_autofree char *options = kit_directive(source, "check");
        return kit_run("check", "%s -I slides -I kernels %s", path, options == NULL ? "" : options);
    }
    g_autofree char *stem = replaced(path, "^slides/(.*)\\.cu$", PARTS "/\\1");
    g_autofree char *json = g_strconcat(stem, ".json", NULL);
    Outcome *outcome = kit_shell("cat %s.out %s.txt", stem, stem);
    outcome->report = json_load_file(json, 0, NULL);
    return outcome;
}

static char *check_example(gconstpointer path)
{
    g_autofree char *source = kit_read(path), *finds = kit_directive(source, "finds");
    if (finds == NULL)
        return g_strdup_printf("%s has no line `// finds: ...`", (const char *)path);
    g_autoptr(Outcome) outcome = run_example(path, source);
    const json_t *status = json_object_get(outcome->report, "exit_status");
    if (status == NULL || json_integer_value(status) > 1)
        return outcome_problem(outcome, "%s gets no verdict", (const char *)path);
    g_auto(GStrv) kinds = g_strsplit(finds, " ", -1);
    guint matched = strcmp(finds, "nothing") == 0;
    for (FindingKind kind = 0; kind < FINDING_KIND_COUNT; kind++) {
        const char *name = finding_kind_name(kind);
        bool found = outcome_count(outcome, "kind", name) > 0;
        if (found && !g_strv_contains((const char *const *)kinds, name))
            return outcome_problem(outcome, "%s does not expect a %s", (const char *)path, name);
        matched += found;
    }
    if (matched != g_strv_length(kinds))
        return outcome_problem(outcome, "%s expects: %s", (const char *)path, finds);
    return kit_unmet_expectation(source, outcome);
}

START_TEST(each_example_gets_the_verdict_that_it_states)
{
    g_autoptr(GPtrArray) examples = kit_glob(EVERY_EXAMPLE);
    kit_check_all(examples, check_example);
}
END_TEST

static char *check_compiles(gconstpointer path)
{
    g_autoptr(Outcome) build =
        kit_shell(KIT_NVCC " -arch=compute_75 -ptx -o /dev/null %s", (const char *)path);
    return build->status == 0 ? NULL : outcome_problem(build, "it must compile");
}

START_TEST(the_programs_behind_the_measurements_compile)
{
    g_autoptr(GPtrArray) programs = kit_glob("slides/measure/*.cu");
    kit_check_all(programs, check_compiles);
}
END_TEST

// ---- Decks ----

// What slides/tests/probe.js says of an HTML deck. Chromium's sandbox does not start as root.
static Outcome *probe(const char *html)
{
    return kit_shell(
        "folder=$(mktemp -d -p %s) && "
        "{ cat %s; echo '<script>'; cat slides/tests/probe.js; echo '</script>'; } >$folder/deck.html"
        " && HOME=$folder chromium --headless $([ $(id -u) = 0 ] && echo --no-sandbox) "
        "--disable-gpu --disable-background-networking --user-data-dir=$folder "
        "--host-resolver-rules='MAP * ~NOTFOUND' --dump-dom $folder/deck.html 2>$folder/log"
        " || cat $folder/log",
        kit_folder(), html);
}

static char *check_deck(gconstpointer lab_folder)
{
    const char *lab = strchr(lab_folder, '/') + 1;
    g_autofree char *html = g_strdup_printf(SLIDES "/%s.html", lab);
    if (!g_file_test(html, G_FILE_TEST_EXISTS))
        return g_strdup_printf("%s has no deck, slides/%s/deck.md", lab, lab);
    g_autoptr(Outcome) walk = probe(html);
    int slides = outcome_number_after(walk, "slides "), steps = outcome_number_after(walk, "steps ");
    if (slides < FEWEST_SLIDES || slides > MOST_SLIDES || outcome_says(walk, "problem:"))
        return outcome_problem(walk, "%s must have 20 to 30 slides, and no problem", lab);

    // Pandoc would add a slide for what fits no layout.
    g_autoptr(Outcome) parts =
        kit_shell("%s for part in slides/slide notesSlides/notesSlide; do "
                  "echo $part $($unzip -Z1 " SLIDES "/%s.pptx | grep -c ppt/$part); done",
                  tools, lab);
    if (outcome_number_after(parts, "/slide ") != steps ||
        outcome_number_after(parts, "/notesSlide ") != steps)
        return outcome_problem(parts, "%s.pptx must have %d slides, each with notes", lab, steps);
    return NULL;
}

START_TEST(each_lecture_fits_its_slides)
{
    g_autoptr(GPtrArray) labs = kit_glob("slides/lab*-*");
    kit_check_all(labs, check_deck);
}
END_TEST

#define NOTES "\n\n::: notes\nSome notes.\n:::\n"
#define TEN_LINES "a\n\nb\n\nc\n\nd\n\ne\n\nf\n\ng\n\nh\n\ni\n\nj\n\n"
#define LONG "a line that is far too long for its slide, a line that is far too long for its slide"
#define TABLE "\n\n| a |\n|---|\n| b |\n\n"

// Builds deck.html in the test's folder. Its one slide is "Title".
static Outcome *build_deck(const char *slide)
{
    g_autofree char *text = g_strconcat("---\ntitle: A deck\n---" NOTES "\n# Title", slide, NULL);
    g_autofree char *path = kit_write("deck.md", text);
    return kit_shell("%s folder=%s; $build_deck %s -M folder=$folder -M parts=$folder "
                     "-o $folder/deck.html",
                     tools, kit_folder(), path);
}

START_TEST(the_probe_sees_each_kind_of_overflow)
{
    g_autoptr(Outcome) build = build_deck(
        " " LONG NOTES "\n# Tall\n\n" TEN_LINES TEN_LINES NOTES "\n# Wide\n\n```sh\n" LONG "\n```" NOTES
        "\n# Lead\n\n" LONG LONG LONG TABLE NOTES "\n# Fine\n\na\n\n::: reveal\nb\n:::" NOTES);
    ck_assert_outcome(build, build->status == 0);
    g_autofree char *html = g_build_filename(kit_folder(), "deck.html", NULL);
    g_autoptr(Outcome) walk = probe(html);
    ck_assert_says(walk, "slides 6 steps 7");
    ck_assert_says(walk, "its slide\": h2 is");
    ck_assert_says(walk, "\"Tall\": body is");
    ck_assert_says(walk, "\"Wide\": line is");
    ck_assert_says(walk, "\"Lead\": item lead is");
    ck_assert_outcome(walk, !outcome_says(walk, "Fine"));
}
END_TEST

static const struct {
    const char *slide, *message;
} faulty_slides[] = {
    {"\n\ntext\n", "there are no speaker notes"},
    {" {.quiz}" NOTES, ".quiz is no kind of slide"},
    {"\n\n```c\nint x;\n```" NOTES, "code must be quoted from a file"},
    {"\n\n```{quote=gone.cu}\n```" NOTES, "cannot read"},
    {"\n\n```{quote=deck.md part=gone}\n```" NOTES, "no lines between '// slide: gone' and '// end'"},
    {"\n\n```{report=gone.cu}\n```" NOTES, "gone.cu is not among the deck's examples"},
    {"\n\n![A picture](https://example.invalid/a.svg)" NOTES, "is neither one of the deck's examples"},
    {"\n\n```{quote=deck.md omit=\" a\"}\n```" NOTES, "a fault in its fence or its options"},
    {"\n\n```{quote=deck.md marks=a}\n```" NOTES, "has no option marks"},
    {TABLE "text" NOTES, "a table comes last"},
    {"\n\n::: answer\ntext\n:::" NOTES, "cannot hold `::: answer`"},
};

START_TEST(a_faulty_slide_is_named_with_its_fault)
{
    g_autoptr(Outcome) build = build_deck(faulty_slides[_i].slide);
    ck_assert_outcome(build, build->status != 0);
    ck_assert_says(build, "deck.md, at \"Title\":");
    ck_assert_says(build, faulty_slides[_i].message);
}
END_TEST

START_TEST(quoted_code_stays_text_however_its_file_was_saved)
{
    g_free(kit_write("a.cu", "\xEF\xBB\xBF    // slide\r\n    puts(\"</pre><script>&\");\r\n    // end\r\n"));
    g_autoptr(Outcome) build = build_deck("\n\n```{quote=a.cu}\n```" NOTES);
    ck_assert_outcome(build, build->status == 0);
    g_autoptr(Outcome) html = kit_shell("grep puts %s/deck.html", kit_folder());
    ck_assert_says(html, ">puts(&quot;&lt;/pre&gt;&lt;script&gt;&amp;&quot;);<");
}
END_TEST

// ---- Every page ----

static char *check_link(const char *page, const char *target)
{
    if (g_str_has_prefix(target, "https://"))
        return NULL;
    g_auto(GStrv) parts = g_strsplit(target, "#", 2);
    g_autofree char *folder = g_path_get_dirname(page);
    g_autofree char *path = parts[0][0] == '\0' ? g_strdup(page) : g_build_filename(folder, parts[0], NULL);
    g_autofree char *text = text_of_file(path),
                    *anchor = g_strdup_printf("id=\"%s\"", parts[1] ? parts[1] : "");
    bool leads_somewhere = text[0] != '\0' && (parts[1] == NULL || strstr(text, anchor) != NULL);
    return leads_somewhere ? NULL : g_strdup_printf("%s links to %s, which is not there", page, target);
}

static char *check_page(gconstpointer page)
{
    g_autofree char *html = kit_read(page);
    if (g_regex_match_simple("<(link|iframe|object|embed)\\b|<[^>]* src(set)?=(?!\"data:)|@import|\\burl\\(|"
                             "\\b(fetch|import)\\(|XMLHttpRequest",
                             html, 0, 0))
        return g_strdup_printf("%s loads something", (const char *)page);
    g_auto(GStrv) pieces = g_regex_split_simple("<a href=\"([^\"]+)\"", html, 0, 0);
    char *problem = NULL;
    for (guint i = 1; problem == NULL && i < g_strv_length(pieces); i += 2)
        problem = check_link(page, pieces[i]);
    return problem;
}

START_TEST(each_page_loads_nothing_and_its_links_lead_somewhere)
{
    g_autoptr(GPtrArray) pages = kit_glob(EVERY_PAGE);
    kit_check_all(pages, check_page);
}
END_TEST

START_TEST(the_index_links_each_lab_and_a_handout_links_its_hints)
{
    g_autoptr(Outcome) missing = kit_shell(
        "for lab in $(cd labs && echo lab*-*); do "
        "for file in $([ -d slides/$lab ] && echo $lab.html $lab.pptx) labs/$lab/README.md.html; do "
        "grep -qF \"href=\\\"$file\" " SLIDES "/index.html || echo $file; done; "
        "grep -qF 'href=\"hints.md.html' " SLIDES "/labs/$lab/README.md.html || echo $lab hints; done");
    ck_assert_str_eq(missing->out, "");
}
END_TEST

// ---- Solutions ----

// Shorter runs of words are common to all CUDA code.
enum { TELLING_WORDS = 16 };

// Every run of TELLING_WORDS words in the text, whatever lies between them.
static GPtrArray *phrases_in(const char *text)
{
    g_autofree char *spaced = replaced(text, "\\W+", " ");
    g_auto(GStrv) words = g_strsplit(g_strstrip(spaced), " ", -1);
    GPtrArray *phrases = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0, count = g_strv_length(words); i + TELLING_WORDS <= count; i++) {
        char *run[TELLING_WORDS + 1] = {0};
        memcpy(run, words + i, TELLING_WORDS * sizeof *run);
        g_ptr_array_add(phrases, g_strjoinv(" ", run));
    }
    return phrases;
}

static void for_each_phrase(const char *pattern, GHashTable *set, bool add)
{
    g_autoptr(GPtrArray) paths = kit_glob(pattern);
    ck_assert_uint_gt(paths->len, 0);
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *text = kit_read(paths->pdata[i]);
        g_autoptr(GPtrArray) phrases = phrases_in(text);
        for (guint j = 0; j < phrases->len; j++) {
            if (add)
                g_hash_table_add(set, g_strdup(phrases->pdata[j]));
            else
                g_hash_table_remove(set, phrases->pdata[j]);
        }
    }
}

// Phrases that the solutions and their notes have, and the code that students get has not.
static GHashTable *secrets;

static char *check_for_secrets(gconstpointer page)
{
    g_autofree char *html = kit_read(page);
    g_autofree char *text = replaced(html, "<span class=\"number\">[^<]*|<[^>]*>|&#?\\w+;", " ");
    g_autoptr(GPtrArray) phrases = phrases_in(text);
    for (guint i = 0; i < phrases->len; i++)
        if (g_hash_table_contains(secrets, phrases->pdata[i]))
            return g_strdup_printf("%s has a solution's words: %s", (const char *)page,
                                   (char *)phrases->pdata[i]);
    return NULL;
}

START_TEST(no_page_holds_a_solution)
{
    secrets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for_each_phrase("solutions/*/{lab*.cu,README.md,answers/*.cu}", secrets, true);
    for_each_phrase("{labs/*/skeleton.cu,labs/*/*.h,kernels/*}", secrets, false);
    g_autoptr(GPtrArray) pages = kit_glob(EVERY_PAGE);
    kit_check_all(pages, check_for_secrets);

    kit_must("cp solutions/lab3-events/lab3.cu %s", kit_folder());
    g_autoptr(Outcome) leak =
        build_deck("\n\n```{quote=lab3.cu .numbered from=\"(start,\" to=\"(stop,\"}\n```" NOTES);
    g_autofree char *html = g_build_filename(kit_folder(), "deck.html", NULL),
                    *found = check_for_secrets(html);
    ck_assert_msg(found != NULL, "four lines of a solution went unnoticed: %s", leak->err);
}
END_TEST

KIT_SUITE(slides)
{
    tcase_add_checked_fixture(tests, build_slides, NULL);
    tcase_add_test(tests, each_example_gets_the_verdict_that_it_states);
    tcase_add_test(tests, the_programs_behind_the_measurements_compile);
    tcase_add_test(tests, each_lecture_fits_its_slides);
    tcase_add_test(tests, the_probe_sees_each_kind_of_overflow);
    tcase_add_loop_test(tests, a_faulty_slide_is_named_with_its_fault, 0, G_N_ELEMENTS(faulty_slides));
    tcase_add_test(tests, quoted_code_stays_text_however_its_file_was_saved);
    tcase_add_test(tests, each_page_loads_nothing_and_its_links_lead_somewhere);
    tcase_add_test(tests, the_index_links_each_lab_and_a_handout_links_its_hints);
    tcase_add_test(tests, no_page_holds_a_solution);
}

KIT_SUITE(gpu_slides)
{
    tcase_add_test(tests, each_example_gets_the_verdict_that_it_states);
}
