#include "batch/course.h"

#include "base/kit_paths.h"
#include "base/paths.h"
#include "base/tools.h"
#include "batch/code.h"
#include "cli/labs.h"
#include "judge/rubric/marking.h"

#include <string.h>

static char *read_code(const char *path)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return NULL;
    g_autoptr(GString) bytes = g_string_new(text);
    return code_from_bytes(bytes, &(bool){false});
}

// Fingerprint -> path from the root of the kit.
static GHashTable *fingerprints_of(const char *pattern)
{
    GHashTable *table = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *root = kit_source_path("", NULL);
    g_autoptr(GPtrArray) paths = paths_matching(root, pattern);
    FOR_EACH_POINTER (const char, path, paths) {
        g_autofree char *code = read_code(path);
        if (code != NULL)
            g_hash_table_insert(table, code_fingerprint(code), g_strdup(path + strlen(root) + 1));
    }
    return table;
}

static char *toolkit_version(GError **error)
{
    g_autofree char *text = NULL;
    if (!g_spawn_sync(NULL, (char *[]){TOOL_NVCC, "--version", NULL}, NULL, G_SPAWN_DEFAULT, NULL, NULL,
                      &text, NULL, NULL, error))
        return NULL;
    g_auto(GStrv) version = match_groups(", V([\\d.]+)", text);
    return g_strconcat("CUDA ", version != NULL ? version[1] : "of no known version", NULL);
}

static char *kit_hash(const Course *course)
{
    g_autofree char *sources = g_strdup_printf("{kernels/*,labs/%s/*.{h,cuh}}", course->name);
    g_autofree char *root = kit_source_path("", NULL);
    g_autoptr(GPtrArray) paths = paths_matching(root, sources);
    g_ptr_array_add(paths, kit_command_path());
    g_ptr_array_add(paths, kit_library_path("runner", NULL));
    g_ptr_array_add(paths, kit_library_path("compiler", NULL));
    g_ptr_array_add(paths, kit_library_path("confine", NULL));
    g_ptr_array_add(paths, kit_library_path(course->name, "suite.so"));
    g_ptr_array_add(paths, kit_library_path(course->name, "scenarios.so"));
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *setting = g_strconcat(course->toolkit, g_getenv("STREAMLAB_SANDBOX_LIMITS"), NULL);
    g_checksum_update(hash, (const guchar *)setting, -1);
    FOR_EACH_POINTER (const char, path, paths) {
        g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
        if (file != NULL)
            g_checksum_update(hash, (const guchar *)g_mapped_file_get_contents(file),
                              (gssize)g_mapped_file_get_length(file));
    }
    enum { DIGITS = 12 };
    return g_strndup(g_checksum_get_string(hash), DIGITS);
}

static bool read_outline(Course *course, GError **error)
{
    g_autofree char *suite = kit_library_path(course->name, "suite.so"), *problem = NULL;
    g_autoptr(Rubric) rubric = rubric_load(suite, &problem);
    if (rubric == NULL)
        return refuse(error, "%s", problem);
    rubric_outline(rubric, course->outline);
    return true;
}

static bool read_sources(Course *course, GError **error)
{
    g_autofree char *skeleton = kit_source_path("labs", course->name, "skeleton.cu", NULL),
                    *solution = kit_source_path("solutions", course->name, course->file, NULL),
                    *answers = g_strdup_printf("solutions/%s/{,*/}*.cu", course->name);
    course->answers = fingerprints_of(answers);
    course->headers = fingerprints_of("{kernels,labs,labs/*}/*.{h,cuh}");
    course->solution = read_code(solution);
    course->skeleton = read_code(skeleton);
    if (course->skeleton == NULL)
        return refuse(error, "cannot read %s", skeleton);
    course->skeleton_fingerprint = code_fingerprint(course->skeleton);
    return true;
}

Course *course_new(const char *lab, GError **error)
{
    g_autoptr(Course) course = g_new0(Course, 1);
    course->outline = result_new();
    course->exercises = course->outline->exercises;
    course->name = lab_find(lab, course->outline);
    if (course->name == NULL) {
        refuse(error, "%s", course->outline->interruption.reason);
        return NULL;
    }
    course->short_name = lab_short_name(course->name);
    course->file = g_strconcat(course->short_name, ".cu", NULL);
    course->pattern = g_strdup_printf("lab[ _#-]*0*%s(?!\\d)", course->short_name + strlen("lab"));
    course->toolkit = toolkit_version(error);
    if (course->toolkit == NULL || !read_outline(course, error) || !read_sources(course, error))
        return NULL;
    course->kit_hash = kit_hash(course);
    return g_steal_pointer(&course);
}

void course_free(Course *course)
{
    g_free(course->name);
    g_free(course->short_name);
    g_free(course->file);
    g_free(course->pattern);
    result_free(course->outline);
    g_free(course->skeleton);
    g_free(course->solution);
    g_free(course->skeleton_fingerprint);
    g_clear_pointer(&course->answers, g_hash_table_unref);
    g_clear_pointer(&course->headers, g_hash_table_unref);
    g_free(course->toolkit);
    g_free(course->kit_hash);
    g_free(course);
}
