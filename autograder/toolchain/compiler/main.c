// nvcc as the kit uses it, only sooner. It works in the current folder, and leaves its temporary files there
// and in TMPDIR.
//
//     compiler SOURCE [NVCC OPTIONS]             makes SOURCE's object file
//     compiler --plain SOURCE [NVCC OPTIONS]     the same, by nvcc alone
//     compiler --prelude FOLDER [NVCC OPTIONS]   precompiles into FOLDER what such sources open with
//
// Whatever it does not know, or cannot do, it leaves to nvcc.
#include "base/scratch.h"
#include "base/tools.h"
#include "toolchain/compiler/prelude.h"
#include "toolchain/compiler/stages.h"
#include "trace/protocol.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Host code is instrumented, and kept as written: gcc would otherwise inline some of libc's functions past
// our hooks, or let two variables share a place on the stack. Of the debug information, only lines are
// needed. Some releases of addr2line misread DWARF 5's file names. hooks/loads.c explains
// -fsanitize=alignment.
#define HOST_FLAGS                                                                                           \
    "-fPIC,-fsanitize=thread,-fsanitize=alignment,-Wno-tsan,-O0,-fno-builtin,-U_FORTIFY_SOURCE,"             \
    "-fno-omit-frame-pointer,-fstack-reuse=none,-fno-stack-protector,-fno-plt,-gdwarf-4,-g1,-pipe"

#ifdef __SANITIZE_ADDRESS__
// The search for leaks needs ptrace, which the sandbox refuses.
int __lsan_is_turned_off(void)
{
    return 1;
}
#endif

// The value of the last option that starts so, or NULL.
static const char *option_value(char **options, const char *start)
{
    const char *value = NULL;
    for (; *options != NULL; options++)
        if (g_str_has_prefix(*options, start))
            value = *options + strlen(start);
    return value;
}

// The list is to g_free(), and its strings are not.
static const char **nvcc_command(const char *source, char **options)
{
    static const char *const fixed[] = {TOOL_NVCC,
                                        "-ccbin",
                                        TOOL_HOST_CXX,
                                        "-c",
                                        "-lineinfo",
                                        "--no-compress",
                                        "-Wno-deprecated-gpu-targets",
                                        ("-Xcompiler=" HOST_FLAGS)};
    GArray *argv = g_array_new(TRUE, FALSE, sizeof(char *));
    g_array_append_vals(argv, fixed, G_N_ELEMENTS(fixed));
    g_array_append_val(argv, source);
    if (option_value(options, "-arch=") == NULL)
        g_array_append_vals(argv, &(const char *){"-arch=compute_" BASE_ARCHITECTURE}, 1);
    g_array_append_vals(argv, options, g_strv_length(options));
    return (const char **)g_array_free(argv, FALSE);
}

static int become_nvcc(const char *source, char **options)
{
    g_autofree const char **command = nvcc_command(source, options);
    execv(command[0], (char **)command);
    fprintf(stderr, "cannot start %s: %s. Run `make` to set the tools up again.\n", command[0],
            g_strerror(errno));
    return COMPILER_CANNOT_START;
}

// Each C++ standard has a folder of preludes, beside this program.
static char *preludes_for(const char *program, char **options)
{
    g_autofree char *beside = g_path_get_dirname(program);
    const char *standard = option_value(options, "-std=");
    return g_build_filename(beside, "preludes", standard != NULL ? standard : "default", NULL);
}

static int compile(const char *source, char **options, const char *preludes)
{
    g_autofree const char **command = nvcc_command(source, options);
    g_autoptr(Plan) plan = g_str_has_suffix(source, ".cu") ? plan_new(command, source) : NULL;
    StagesOutcome outcome = plan != NULL ? stages_run(plan, preludes) : STAGES_BROKEN;
    if (outcome == STAGES_BROKEN)
        return become_nvcc(source, options);
    return outcome == STAGES_PASSED ? EXIT_SUCCESS : EXIT_FAILURE;
}

static bool make_prelude(const char *folder, char **options)
{
    static const char source[] = SOURCE_STEM "0.cu", text[] = "int after_the_prelude;\n";
    g_autofree const char **command = nvcc_command(source, options);
    g_autoptr(Plan) plan = scratch_write(source, text, strlen(text)) ? plan_new(command, source) : NULL;
    if (plan == NULL)
        return false;
    for (int i = 0; i < STAGES; i++)
        if (plan->stages[i].side == SIDE_HOST && !stages_run_command(plan, plan->stages[i].command))
            return false;
    g_autofree char *precompile = prelude_save(plan, folder);
    return precompile != NULL && stages_run_command(plan, precompile);
}

int main(int argc, char **argv)
{
    if (argc > 2 && g_str_equal(argv[1], "--prelude"))
        return make_prelude(argv[2], argv + 3) ? EXIT_SUCCESS : EXIT_FAILURE;
    if (argc > 2 && g_str_equal(argv[1], "--plain"))
        return become_nvcc(argv[2], argv + 3);
    if (argc < 2 || argv[1][0] == '-') {
        fputs("This program is run by streamlab.\n", stderr);
        return COMPILER_CANNOT_START;
    }
    g_autofree char *preludes = preludes_for(argv[0], argv + 2);
    return compile(argv[1], argv + 2, preludes);
}
