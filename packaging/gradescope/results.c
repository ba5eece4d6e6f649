#include "results.h"

#include "base/version.h"

// For a submission whose score is not final, or that had nothing to grade.
static const struct {
    const char *title;
    const char *advice;
} NOTICES[STATUS_COUNT] = {
    [STATUS_NEEDS_PERSON] =
        {"Needs a person",
         "This is not your final grade. Mend this and submit again, or ask your instructor."},
    [STATUS_NOTHING_SUBMITTED] = {"Nothing to grade", "Submit again."},
    [STATUS_KIT_FAILURE] = {"The grader failed",
                            "This is not your grade, and no fault of yours. Submit again, and "
                            "tell your instructor if this recurs."},
};

static json_t *test_entry(const char *name, bool passed, json_int_t score, json_int_t max_score,
                          const char *output)
{
    return json_pack("{ss ss sI sI ss}", "name", name, "status", passed ? "passed" : "failed", "score", score,
                     "max_score", max_score, "output", output);
}

static void add_tests(json_t *tests, const json_t *report)
{
    const json_t *marked = json_object_get(report, "tests");
    for (size_t i = 0; i < json_array_size(marked); i++) {
        const json_t *test = json_array_get(marked, i);
        json_array_append_new(tests, test_entry(json_text(test, "name"),
                                                g_str_equal(json_text(test, "status"), "passed"),
                                                json_int(test, "score"), json_int(test, "max_score"),
                                                json_text(test, "output")));
    }
}

static void describe_file(GString *output, const Course *course, const Choice *choice)
{
    const Candidate *file = choice->candidate;
    g_string_append_printf(output,
                           "File: %s, SHA-256 %s\nGraded as %s by streamlab " KIT_VERSION " with %s\n",
                           file->path, file->sha256, course->file, course->toolkit);
    if (file->mended)
        g_string_append(output, "Typographic quotes or spaces in it were made plain.\n");
    if (choice->own_header != NULL)
        g_string_append_printf(output, "%s was not used: the headers are always the course's.\n",
                               choice->own_header);
}

// A notice is also a test of no points, so that an instructor can find it among the class's results.
// All text is marked as such: Gradescope would otherwise read it as HTML.
json_t *gradescope_results(const Course *course, const Choice *choice, const Verdict *verdict)
{
    Status status = verdict != NULL ? verdict->status : choice->status;
    const char *cause = verdict != NULL ? verdict->detail : choice->cause;
    const json_t *report = verdict != NULL ? verdict->report : NULL;
    json_t *tests = json_array();
    g_autoptr(GString) output = g_string_new(NULL);
    if (NOTICES[status].title != NULL) {
        g_string_printf(output, "%s: %s\n%s\n\n", NOTICES[status].title, cause, NOTICES[status].advice);
        json_array_append_new(tests, test_entry(NOTICES[status].title, false, 0, 0, cause));
    }
    if (verdict != NULL) {
        describe_file(output, course, choice);
        g_string_append_printf(output, "\n%s", verdict->text);
    }
    add_tests(tests, report);
    return json_pack("{sI ss ss ss so}", "score", json_int(report, "score"), "output", output->str,
                     "output_format", "text", "test_output_format", "text", "tests", tests);
}
