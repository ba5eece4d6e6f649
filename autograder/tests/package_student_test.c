// What students are handed: the kit and the notebooks.
#include "tests/checkout.h"

#include <string.h>

#define KIT "elsewhere/streamlab-student"
#define PACK(options)                                                                                        \
    "make student-kit " options " && mkdir -p ../elsewhere && tar -xzf build/streamlab-student.tar.gz -C "   \
    "../elsewhere"

// This many characters in a row, white space aside, are no accident. A line or two of CUDA calls can be.
enum { PASSAGE = 150 };

static char *without_spaces(const char *path)
{
    char *text = kit_read(path), *end = text;
    for (const char *next = text; *next != '\0'; next++)
        if (!g_ascii_isspace(*next))
            *end++ = *next;
    *end = '\0';
    return text;
}

static guint hash_passage(gconstpointer start)
{
    g_autoptr(GBytes) passage = g_bytes_new_static(start, PASSAGE);
    return g_bytes_hash(passage);
}

static gboolean same_passage(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, PASSAGE) == 0;
}

// Adds or removes every passage of the real checkout's files that match. `texts` keeps what the set points
// to.
static void update_passages(GHashTable *set, GPtrArray *texts, const char *pattern, bool add)
{
    g_autoptr(GPtrArray) paths = kit_glob(pattern);
    ck_assert_uint_gt(paths->len, 0);
    for (guint i = 0; i < paths->len; i++) {
        char *text = without_spaces(paths->pdata[i]);
        g_ptr_array_add(texts, text);
        for (size_t at = 0, length = strlen(text); at + PASSAGE <= length; at++)
            add ? g_hash_table_add(set, text + at) : g_hash_table_remove(set, text + at);
    }
}

// The files under `folder` that share a passage with a solution or its notes, other than what the skeletons
// and the labs' interfaces give away on purpose.
static char *solution_text_in(const char *folder)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) secrets = g_hash_table_new(hash_passage, same_passage);
    update_passages(secrets, texts, "solutions/*/{lab*.cu,README.md,answers/*.cu}", true);
    update_passages(secrets, texts, "labs/*/{skeleton.cu,lab[0-9].h}", false);

    g_autoptr(Outcome) list = checkout_run(folder, "find \"$PWD\" -type f");
    g_auto(GStrv) paths = g_strsplit(g_strchomp(list->out), "\n", -1);
    GString *leaks = g_string_new(NULL);
    for (char **path = paths; *path != NULL; path++) {
        g_autofree char *text = without_spaces(*path);
        for (size_t at = 0, length = strlen(text); at + PASSAGE <= length; at++) {
            if (g_hash_table_contains(secrets, text + at)) {
                g_string_append_printf(leaks, "%s: %.*s\n", *path, PASSAGE, text + at);
                break;
            }
        }
    }
    return g_string_free(leaks, FALSE);
}

START_TEST(the_kit_holds_no_solution_and_nobodys_work)
{
    checkout_copy();
    checkout_must(CHECKOUT,
                  "mkdir submissions && for copy in labs/lab3-events/lab3.cu labs/lab3-events/lab3.cu~ "
                  "labs/lab3-events/try.cu labs/lab3-events/mine.h labs/lab3-events/notes.md kernels/try.cu "
                  "submissions/one.cu docs/answers.md try.cu; "
                  "do cp solutions/lab3-events/lab3.cu $copy; done && " PACK(""));
    g_autofree char *leaks = solution_text_in(KIT);
    ck_assert_msg(leaks[0] == '\0', "%s", leaks);
    checkout_must(KIT,
                  "! find . | grep -E 'solution|/tests|batch|slides|instructor|gradescope|lab[0-9]+\\.cu' && "
                  "for skeleton in labs/*/skeleton.cu; do cmp $skeleton \"$REAL/$skeleton\" || exit; done");

    // The search does find a part of a solution, laid out differently.
    checkout_must(KIT,
                  "tail -n 40 \"$REAL/solutions/lab5-multi-gpu/lab5.cu\" | tr -d '\\n' >> docs/rules.md");
    g_autofree char *planted = solution_text_in(KIT);
    ck_assert_ptr_nonnull(strstr(planted, "docs/rules.md"));
}
END_TEST

START_TEST(work_in_a_skeleton_is_not_published)
{
    checkout_copy();
    g_autoptr(Outcome) edited = checkout_run(
        CHECKOUT, "git init -q && git add labs && git -c user.name=Test -c user.email=test@example.org "
                  "-c commit.gpgsign=false commit -qm Labs && "
                  "echo '// my answer' >> labs/lab3-events/skeleton.cu && make student-kit");
    ck_assert_says(edited, "labs/lab3-events/skeleton.cu has changed since the last commit");
    g_autoptr(Outcome) solved = checkout_run(
        CHECKOUT,
        "rm -rf .git && cp solutions/lab3-events/lab3.cu labs/lab3-events/skeleton.cu && make student-kit");
    ck_assert_says(solved, "has no TODO left");
    g_autoptr(Outcome) unknown = checkout_run(CHECKOUT, "make student-kit LABS='1 17'");
    ck_assert_says(unknown, "there is no lab \"17\"");
    checkout_must(CHECKOUT, "[ ! -e build/streamlab-student.tar.gz ]");
}
END_TEST

START_TEST(labs_are_released_a_few_at_a_time)
{
    checkout_copy();
    checkout_must(CHECKOUT,
                  "echo > autograder/base/old.h && " PACK("LABS='2, Lab3'") " && rm autograder/base/old.h");
    checkout_must(KIT,
                  "[ \"$(echo labs/*/)\" = 'labs/lab2-streams-callbacks/ labs/lab3-events/' ] && "
                  "grep -q '^make lab2 grade' README.md && ! grep lab1 README.md && "
                  "grep -qF '(lab3-events/README.md)' labs/README.md && ! grep -F '(lab4-' labs/README.md");
    checkout_lend_build(KIT);
    g_autoptr(Outcome) early = checkout_run(KIT, "make grade lab4");
    ck_assert_says(early, "this kit has no lab4. It has: lab2 lab3");

    // The next release changes the points, in a file that is older than what the student has built.
    checkout_must(
        KIT,
        "cp packaging/SHA256SUMS build && touch -r build/now build/SHA256SUMS && make all && make -q all && "
        "echo mine > labs/lab3-events/lab3.cu");
    checkout_must(
        CHECKOUT,
        "sed -i 's/order = 8/order = 18/' "
        "labs/lab3-events/suite.c && touch -d 2001-01-01 labs/lab3-events/suite.c && " PACK("LABS='2 3 4'"));
    checkout_must(KIT,
                  "[ $(cat labs/lab3-events/lab3.cu) = mine ] && [ -f labs/lab4-*/skeleton.cu ] && "
                  "make -n V=1 all | grep -q labs/lab3-events/suite.c && [ ! -e autograder/base/old.h ]");
}
END_TEST

static char *source_of(const json_t *cell)
{
    const json_t *lines = json_object_get(cell, "source");
    GString *source = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(lines); i++)
        g_string_append(source, json_string_value(json_array_get(lines, i)));
    return g_string_free(source, FALSE);
}

// The shell commands that do what IPython does with a cell of the three kinds that the notebooks use.
// A command that the student must first uncomment is run too.
static char *commands_for(const char *cell)
{
    if (cell[0] == '!' || g_str_has_prefix(cell, "# !"))
        return g_strdup(strchr(cell, '!') + 1);
    const char *body = strchr(cell, '\n');
    ck_assert_ptr_nonnull(body);
    g_autofree char *first_line = g_strndup(cell, body - cell), *file = kit_write("cell", body + 1);
    if (strcmp(first_line, "%%bash") == 0)
        return g_strdup_printf("bash '%s'", file);
    ck_assert(g_str_has_prefix(first_line, "%%writefile "));
    return g_strdup_printf("{ cat '%s'; echo; } > %s", file, strchr(first_line, ' '));
}

// Runs the code cells in turn in the folder `colab`, and returns all that they print.
static char *run_notebook(const char *name)
{
    g_autofree char *path = g_build_filename(kit_folder(), CHECKOUT, "build/notebooks", name, NULL);
    json_t *notebook = json_load_file(path, 0, NULL), *cells = json_object_get(notebook, "cells");
    ck_assert_int_eq(json_integer_value(json_object_get(notebook, "nbformat")), 4);
    GString *output = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(cells); i++) {
        const json_t *cell = json_array_get(cells, i);
        if (strcmp(json_string_value(json_object_get(cell, "cell_type")), "code") != 0)
            continue;
        g_autofree char *source = source_of(cell), *commands = commands_for(source);
        g_autoptr(Outcome) outcome = checkout_run("colab", commands);
        ck_assert_outcome(outcome,
                          outcome->status == 0 || g_str_has_suffix(source, " run")); // which needs a GPU
        g_string_append(output, outcome->out);
    }
    json_decref(notebook);
    return g_string_free(output, FALSE);
}

// A cluster's modules do this. The rival is an empty library with the name of one that GLib loads.
static void put_a_rival_on_the_library_path(void)
{
    checkout_must("modules",
                  "echo 'int unused;' | $(sed -n 's/^CC := //p' '../" CHECKOUT "/build/toolchain.mk') "
                  "-shared -x c - -o libiconv.so.2");
    g_autofree char *modules = g_build_filename(kit_folder(), "modules", NULL);
    g_setenv("LD_LIBRARY_PATH", modules, TRUE);
}

// One test, since the kit is built from nothing here. Where there is conda, it is the kit with its own
// libraries.
START_TEST(a_student_gets_from_a_notebook_and_the_kit_to_a_grade)
{
    checkout_copy();
    g_autoptr(Outcome) offline = checkout_run(CHECKOUT, "make student-kit LABS=3 OFFLINE=1");
    if (offline->status != 0) {
        ck_assert_says(offline, "there is no micromamba");
        checkout_must(CHECKOUT, "make student-kit LABS=3");
    }
    checkout_must(CHECKOUT,
                  "mv build/*.tar.gz ../kit.tar.gz && make notebooks KIT_URL=\"file://$HERE/kit.tar.gz\" && "
                  "[ $(ls build/notebooks | wc -l) = $(ls -d labs/*/ | wc -l) ]");
    g_autofree char *leaks = solution_text_in(CHECKOUT "/build/notebooks");
    ck_assert_msg(leaks[0] == '\0', "%s", leaks);

    if (offline->status == 0)
        put_a_rival_on_the_library_path();
    g_setenv("CFLAGS", "-O0", TRUE); // to build sooner
    g_autofree char *output = run_notebook("lab3-events.ipynb");
    ck_assert_ptr_nonnull(strstr(output, "\nScore: 10/100\n"));
    ck_assert_ptr_nonnull(strstr(output, "Hint 1 of 3"));
    ck_assert_ptr_nonnull(strstr(output, "the same as the skeleton"));

    const char *kit = "colab/notebook-kit";
    g_autoptr(Outcome) solution = checkout_run(kit, "make lab3 grade SOLUTION=1");
    ck_assert_says(solution, "has no solutions: your instructor keeps them");
    g_autoptr(Outcome) done =
        checkout_run(kit, "cp \"$REAL/solutions/lab3-events/lab3.cu\" labs/lab3-events && "
                          "echo >> kernels/arrays.cuh && make lab3 handin");
    ck_assert_says(done, "Score: 100/100 Warning: you have changed kernels/arrays.cuh.");
    if (offline->status == 0)
        checkout_must(kit, "ldd build/bin/streamlab | grep -q libraries/lib/libglib && "
                           "for library in libraries/lib/*.so.*; do "
                           "grep -qx ${library#libraries/} libraries/NOTICES || exit; done && "
                           "grep -rq 'GNU LESSER GENERAL PUBLIC LICENSE' libraries/licences/libglib");
}
END_TEST

KIT_SUITE(package_student)
{
    tcase_add_test(tests, the_kit_holds_no_solution_and_nobodys_work);
    tcase_add_test(tests, work_in_a_skeleton_is_not_published);
    tcase_add_test(tests, labs_are_released_a_few_at_a_time);
    tcase_add_test(tests, a_student_gets_from_a_notebook_and_the_kit_to_a_grade);
}
