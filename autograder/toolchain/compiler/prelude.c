#include "toolchain/compiler/prelude.h"

#include "base/scratch.h"

#include <string.h>

#define REST_FILE "after-prelude.cpp"

typedef struct {
    char *text;
    gsize size;
    gsize prelude_size;
    char *prelude_path;
} HostCode;

static void host_code_clear(HostCode *code)
{
    g_free(code->text);
    g_free(code->prelude_path);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HostCode, host_code_clear)

// A line marker such as `# 12 "lab3.h"` says where the lines after it come from. The prelude ends at the
// first that follows cuda_runtime.h's last, so what is left needs no context to keep its lines.
static const char *find_end(const char *text)
{
    const char *marker = g_strrstr(text, "/cuda_runtime.h\"\n");
    while (marker != NULL && (marker = strstr(marker + 1, "\n# ")) != NULL)
        if (g_str_has_prefix(marker + strspn(marker, "\n# 0123456789"), "\""))
            return marker + 1;
    return NULL;
}

// The first line names the source, and is left out of the checksum.
static bool read_host_code(const Plan *plan, const char *folder, HostCode *code)
{
    if (!g_file_get_contents(plan->host_code, &code->text, &code->size, NULL))
        return false;
    const char *start = strchr(code->text, '\n'), *end = find_end(code->text);
    if (end == NULL)
        return false;
    g_autofree char *checksum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, start, end - start);
    code->prelude_size = end - code->text;
    code->prelude_path = g_strdup_printf("%s/%s.h", folder, checksum);
    return true;
}

char *prelude_use(const Plan *plan, const char *folder)
{
    g_auto(HostCode) code = {0};
    if (!read_host_code(plan, folder, &code) || !g_file_test(code.prelude_path, G_FILE_TEST_EXISTS) ||
        !scratch_write(REST_FILE, code.text + code.prelude_size, code.size - code.prelude_size))
        return NULL;
    g_autofree char *prelude = g_shell_quote(code.prelude_path);
    return g_strdup_printf("%s -include %s " REST_FILE " %s", plan->host_compiler, prelude,
                           plan->host_arguments);
}

char *prelude_save(const Plan *plan, const char *folder)
{
    g_auto(HostCode) code = {0};
    if (!read_host_code(plan, folder, &code) ||
        !scratch_write(code.prelude_path, code.text, code.prelude_size))
        return NULL;
    g_autofree char *prelude = g_shell_quote(code.prelude_path);
    return g_strdup_printf("%s -x c++-header %s -o %s.gch", plan->host_compiler, prelude, prelude);
}
