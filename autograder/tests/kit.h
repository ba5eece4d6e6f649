// Runs the built streamlab from a test.
#pragma once

#include "tests/suites.h"

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

#define STREAMLAB KIT_BUILD "/bin/streamlab"

typedef struct {
    char *command; // for messages
    int status;
    char *out;
    char *err;
    json_t *report; // NULL if none was written
} Outcome;

// The arguments are split as a shell would. --json and --device come first, so the arguments can override
// them.
G_GNUC_PRINTF(2, 3) Outcome *kit_run(const char *command, const char *arguments, ...);

// A shell command, with no report.
G_GNUC_PRINTF(1, 2) Outcome *kit_shell(const char *script, ...);
G_GNUC_PRINTF(1, 2) void kit_must(const char *script, ...); // the test fails unless it succeeds
void outcome_free(Outcome *outcome);

// Is the text in its output? Any white space matches any, since reports wrap their lines.
bool outcome_says(const Outcome *outcome, const char *text);
int outcome_number_after(const Outcome *outcome, const char *label); // in its output; -1 without the label
int outcome_score(const Outcome *outcome);
int outcome_max_score(const Outcome *outcome);
bool outcome_is_success(const Outcome *outcome); // of `check`, and of the program that it ran
size_t outcome_count(const Outcome *outcome, const char *field, const char *value); // of findings

// Does some finding of that kind have all these lines? The list ends with 0.
bool outcome_has_finding(const Outcome *outcome, const char *kind, const int *lines);

// The command and its output, cut short, after `problem`. To g_free().
G_GNUC_PRINTF(2, 3) char *outcome_problem(const Outcome *outcome, const char *problem, ...);

#define ck_assert_outcome(outcome, condition)                                                                \
    ck_assert_msg(condition, "%s", outcome_problem(outcome, "not so: %s", #condition))
#define ck_assert_says(outcome, text)                                                                        \
    ck_assert_msg((text)[0] != '\0' && outcome_says(outcome, text), "%s",                                    \
                  outcome_problem(outcome, "it does not say: %s", text))

// Calls `check` on each item, on all spare cores, and fails with the problems that it returns. There must be
// an item.
void kit_check_all(GPtrArray *items, char *(*check)(gconstpointer item));

// The programs that this test starts get the stand-in for NVIDIA's driver that is built from this folder.
void kit_use_driver(const char *name);

// A report's text, less what a race did on a real GPU, which is luck. To g_free().
char *kit_without_luck(const char *text);

GPtrArray *kit_glob(const char *pattern);
char *kit_read(const char *path); // the test fails if it cannot

// A file in a folder that is removed when the test ends. The path is to g_free().
char *kit_write(const char *name, const char *text);
const char *kit_folder(void);

// The values of a source file's comment lines "// key: value".
GPtrArray *kit_directives(const char *source, const char *key);
char *kit_directive(const char *source, const char *key); // the first, or NULL

// The first of the source's "// expect:" lines that the outcome does not say, as a problem. Or NULL.
char *kit_unmet_expectation(const char *source, const Outcome *outcome);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outcome, outcome_free)
