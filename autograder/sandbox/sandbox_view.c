#include "sandbox/sandbox_view.h"

#include "base/each.h"
#include "base/kit_paths.h"
#include "base/paths.h"
#include "base/tools.h"

#include <stdlib.h>
#include <string.h>

// What a compiler needs of an installation. `share`, `src`, `etc` and `local` may hold anything.
#define TOOL_FOLDERS "{bin,include,lib,lib64,libexec,nvvm,targets,x86_64-*}"
#define GPU_DEVICES "{nvidia*,dxg}"

// In rising order of precedence, should two rules name one path.
typedef enum { LINK, READ, DEVICE, HIDE, WRITE } Access;

typedef struct {
    char *path; // with no link in its folders
    Access access;
} Rule;

static void clear_rule(gpointer rule)
{
    g_free(((Rule *)rule)->path);
}

// Gives access to what `path` leads to, if anything, and keeps the links on the way.
static void add_rule(GArray *rules, const char *path, Access access)
{
    char *real = realpath(path, NULL);
    if (real == NULL)
        return;
    g_array_append_val(rules, ((Rule){real, access}));
    g_auto(GStrv) names = g_strsplit(path, "/", -1);
    g_autofree char *reached = realpath(g_path_is_absolute(path) ? "/" : ".", NULL);
    for (char **name = names; *name != NULL && reached != NULL && access != HIDE; name++) {
        g_autofree char *next = g_build_filename(reached, *name, NULL);
        if (g_file_test(next, G_FILE_TEST_IS_SYMLINK))
            g_array_append_val(rules, ((Rule){g_strdup(next), LINK}));
        free(reached);
        reached = realpath(next, NULL);
    }
}

static void add_matches(GArray *rules, const char *folder, const char *pattern, Access access)
{
    g_autoptr(GPtrArray) paths = paths_matching(folder, pattern);
    FOR_EACH_POINTER (const char, path, paths)
        add_rule(rules, path, access);
}

// `tool` is PREFIX/bin/NAME, and perhaps a link into another prefix.
static void add_installation(GArray *rules, const char *tool)
{
    g_autofree char *real = realpath(tool, NULL);
    const char *names[] = {tool, real != NULL ? real : tool};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *bin = g_path_get_dirname(names[i]);
        add_matches(rules, bin, "../" TOOL_FOLDERS, READ);
    }
    add_rule(rules, tool, READ);
}

static void add_listed_folders(GArray *rules, const char *list)
{
    g_auto(GStrv) folders = g_strsplit(list != NULL ? list : "", ":", -1);
    for (char **folder = folders; *folder != NULL; folder++)
        if (g_path_is_absolute(*folder))
            add_rule(rules, *folder, READ);
}

static void add_toolchain(GArray *rules)
{
    static const char *const tools[] = {"/bin/sh", TOOL_NVCC, TOOL_PTXAS, TOOL_HOST_CXX, TOOL_LINKER};
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++)
        add_installation(rules, tools[i]);
    add_matches(rules, "", "{,usr/}" TOOL_FOLDERS, READ);
    add_matches(rules, "/etc", "{ld.so.cache,alternatives,nvcc.profile}", READ);
    add_matches(rules, "/dev", "{null,random,urandom}", DEVICE);
    add_rule(rules, TOOL_CUDA_INCLUDE, READ);
    add_listed_folders(rules, LIBRARY_FOLDERS);
    add_listed_folders(rules, g_getenv("LD_LIBRARY_PATH"));
    add_listed_folders(rules, g_getenv("STREAMLAB_SANDBOX_FOLDERS"));
}

static void add_gpu(GArray *rules)
{
    add_matches(rules, "/dev", GPU_DEVICES, DEVICE);
    add_matches(rules, "", "{sys/{bus,class,dev,devices,module},usr/local/nvidia/lib*}", READ);
}

// The kit or the home folder may lie inside one of the toolchain's folders, so they are hidden by name.
static void add_kit(GArray *rules)
{
    g_autofree char *sources = kit_source_path("", NULL), *built = kit_library_path("", NULL);
    add_rule(rules, g_get_home_dir(), HIDE);
    add_rule(rules, sources, HIDE);
    add_matches(rules, sources, "solutions", HIDE);
    add_matches(rules, sources, "{kernels,labs/*/*.{h,cuh},libraries/lib}", READ);
    add_rule(rules, built, READ);
    add_matches(rules, built, "*/suite.so", HIDE);
}

// A folder comes before what is in it.
static gint compare_rules(gconstpointer a, gconstpointer b)
{
    const Rule *first = a, *second = b;
    int order = strcmp(first->path, second->path);
    return order != 0 ? order : (int)second->access - (int)first->access;
}

// The access that the rules before this one give to its path.
static Access inherited_access(const GArray *rules, guint index)
{
    const char *path = g_array_index(rules, Rule, index).path;
    Access access = HIDE;
    for (guint i = 0; i < index; i++) {
        const Rule *outer = &g_array_index(rules, Rule, i);
        if (g_str_has_prefix(path, outer->path) && path[strlen(outer->path)] == '/')
            access = outer->access;
    }
    return access;
}

// The root is never shown whole, and needs no hiding.
static void sort_and_drop_repeats(GArray *rules)
{
    g_array_sort(rules, compare_rules);
    for (guint i = rules->len; i-- > 0;) {
        const char *path = g_array_index(rules, Rule, i).path;
        if (g_str_equal(path, "/") || (i > 0 && g_str_equal(path, g_array_index(rules, Rule, i - 1).path)))
            g_array_remove_index(rules, i);
    }
}

static void add_option(GPtrArray *arguments, const char *option, const char *from, const char *path)
{
    g_ptr_array_add(arguments, g_strdup(option));
    if (from != NULL)
        g_ptr_array_add(arguments, g_strdup(from));
    g_ptr_array_add(arguments, g_strdup(path));
}

// A folder that is hidden becomes an empty one, which is added to `covers`.
static void apply_rule(const Rule *rule, Access inherited, GPtrArray *arguments, GPtrArray *covers)
{
    static const char *const binds[] = {[READ] = "--ro-bind", [DEVICE] = "--dev-bind", [WRITE] = "--bind"};
    if (rule->access == inherited || (rule->access == LINK && inherited != HIDE))
        return;
    g_autofree char *parent = g_path_get_dirname(rule->path);
    if (inherited == HIDE)
        add_option(arguments, "--dir", NULL, parent); // bubblewrap would otherwise make it for root alone
    if (rule->access == LINK) {
        g_autofree char *target = realpath(rule->path, NULL);
        add_option(arguments, "--symlink", target != NULL ? target : "/", rule->path);
    } else if (rule->access != HIDE) {
        add_option(arguments, binds[rule->access], rule->path, rule->path);
    } else if (g_file_test(rule->path, G_FILE_TEST_IS_DIR)) {
        add_option(arguments, "--tmpfs", NULL, rule->path);
        g_ptr_array_add(covers, rule->path);
    } else {
        add_option(arguments, "--ro-bind", "/dev/null", rule->path);
    }
}

bool sandbox_view_has_gpu(void)
{
    g_autoptr(GPtrArray) devices = paths_matching("/dev", GPU_DEVICES);
    return devices->len > 0;
}

void sandbox_view_add(GPtrArray *arguments, const char *folder, const char *source, bool with_gpu)
{
    g_autoptr(GArray) rules = g_array_new(FALSE, FALSE, sizeof(Rule));
    g_array_set_clear_func(rules, clear_rule);
    add_toolchain(rules);
    if (with_gpu)
        add_gpu(rules);
    add_kit(rules);
    if (source != NULL && g_file_test(source, G_FILE_TEST_IS_REGULAR))
        add_rule(rules, source, READ);
    add_rule(rules, folder, WRITE);
    sort_and_drop_repeats(rules);

    g_autoptr(GPtrArray) covers = g_ptr_array_new();
    g_ptr_array_add(covers, "/");
    add_option(arguments, "--proc", NULL, "/proc");
    for (guint i = 0; i < rules->len; i++)
        apply_rule(&g_array_index(rules, Rule, i), inherited_access(rules, i), arguments, covers);
    FOR_EACH_POINTER (const char, cover, covers)
        add_option(arguments, "--remount-ro", NULL, cover);
}
