#include "judge/rubric/lines.h"

#include "judge/rubric/marking.h"

#include <dlfcn.h>

struct Rubric {
    GArray *schemes; // one for each exercise
};

const Scheme *rubric_scheme(const Rubric *rubric, uint32_t exercise)
{
    return &g_array_index(rubric->schemes, Scheme, exercise - 1);
}

const Line *scheme_line(const Scheme *scheme, guint index)
{
    return &g_array_index(scheme->lines, Line, index);
}

void rubric_add_scheme(Rubric *rubric, Scheme scheme)
{
    scheme.lines = g_array_new(FALSE, FALSE, sizeof(Line));
    g_array_append_val(rubric->schemes, scheme);
}

void rubric_exercise(Rubric *rubric, const char *title)
{
    rubric_add_scheme(rubric, (Scheme){.title = title});
}

void rubric_begin(Rubric *rubric, const Exercise *exercise)
{
    rubric_add_scheme(rubric, (Scheme){.title = exercise->title, .exercise = exercise});
}

static const Scheme *last_scheme(const Rubric *rubric)
{
    if (rubric->schemes->len == 0)
        g_error("lab_rubric() must begin an exercise before it adds a test");
    return rubric_scheme(rubric, rubric->schemes->len);
}

bool rubric_has_gate(const Rubric *rubric)
{
    for (guint i = 0; i < last_scheme(rubric)->lines->len; i++)
        if (scheme_line(last_scheme(rubric), i)->role == TEST_GATE)
            return true;
    return false;
}

static void add_line(Rubric *rubric, Line line)
{
    g_array_append_val(last_scheme(rubric)->lines, line);
}

void rubric_test(Rubric *rubric, int points, TestRole role, const char *title, const TTest *test)
{
    add_line(rubric, (Line){.title = title, .points = points, .role = role, .test = test});
}

void rubric_numbered_test(Rubric *rubric, int points, const char *title, const TTest *test, int number)
{
    add_line(rubric, (Line){.title = title, .points = points, .test = test, .number = number});
}

void rubric_order_test(Rubric *rubric, int points)
{
    add_line(rubric, (Line){.title = "there is no ordering error", .points = points});
}

Rubric *rubric_load(const char *path, char **error)
{
    void *library = dlopen(path, RTLD_NOW);
    void (*describe)(Rubric *) = library == NULL ? NULL : dlsym(library, "lab_rubric");
    if (describe == NULL) {
        *error = g_strdup_printf("the lab's tests do not load: %s. Run `make`.", dlerror());
        return NULL;
    }
    // Check reads these, and none may decide a score.
    static const char *const settings[] = {"CK_INCLUDE_TAGS",      "CK_EXCLUDE_TAGS",      "CK_LOG_FILE_NAME",
                                           "CK_XML_LOG_FILE_NAME", "CK_TAP_LOG_FILE_NAME", "CK_MAX_MSG_SIZE"};
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        g_unsetenv(settings[i]);
    Rubric *rubric = g_new(Rubric, 1);
    rubric->schemes = g_array_new(FALSE, FALSE, sizeof(Scheme));
    describe(rubric);
    return rubric;
}

void rubric_free(Rubric *rubric)
{
    for (guint number = 1; number <= rubric->schemes->len; number++)
        g_array_unref(rubric_scheme(rubric, number)->lines);
    g_array_unref(rubric->schemes);
    g_free(rubric);
}

void rubric_outline(const Rubric *rubric, Result *result)
{
    g_ptr_array_set_size(result->exercises, 0);
    for (guint number = 1; number <= rubric->schemes->len; number++) {
        const Scheme *scheme = rubric_scheme(rubric, number);
        ExerciseResult *exercise = result_add_exercise(result, scheme->title);
        for (guint i = 0; i < scheme->lines->len; i++)
            exercise_add_test(exercise, scheme_line(scheme, i)->title, scheme_line(scheme, i)->points);
    }
}
