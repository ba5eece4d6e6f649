#include "sandbox/sandbox_limits.h"

#include <string.h>
#include <sys/stat.h>

#define VARIABLE "STREAMLAB_SANDBOX_LIMITS"
#define PASSED "it passed the sandbox's limit of %d "

enum { LARGEST_LIMIT = 1000000 };

static bool read_setting(SandboxLimits *limits, const char *setting)
{
    const struct {
        const char *prefix;
        int *limit;
    } names[] = {{"seconds=", &limits->seconds},
                 {"memory=", &limits->memory_mib},
                 {"processes=", &limits->processes},
                 {"disk=", &limits->disk_mib},
                 {"files=", &limits->files}};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        gint64 value;
        if (g_str_has_prefix(setting, names[i].prefix) &&
            g_ascii_string_to_signed(setting + strlen(names[i].prefix), 10, 1, LARGEST_LIMIT, &value, NULL)) {
            *names[i].limit = (int)value;
            return true;
        }
    }
    return false;
}

char *sandbox_limits_read(SandboxLimits *limits)
{
    *limits =
        (SandboxLimits){.seconds = 120, .memory_mib = 2048, .processes = 256, .disk_mib = 256, .files = 1000};
    g_auto(GStrv) settings = g_strsplit_set(g_getenv(VARIABLE) != NULL ? g_getenv(VARIABLE) : "", ", ", -1);
    for (char **setting = settings; *setting != NULL; setting++)
        if (**setting != '\0' && !read_setting(limits, *setting))
            return g_strdup_printf(VARIABLE
                                   " has \"%s\". It takes seconds, memory, processes, disk and files, "
                                   "each from 1 to %d, as in \"seconds=60,memory=1024\".",
                                   *setting, LARGEST_LIMIT);
    return NULL;
}

// The folder is flat, since nothing in the sandbox may make another. A sparse file counts in full, because we
// may read it.
static char *folder_excess(const SandboxLimits *limits, const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    int64_t bytes = 0;
    int files = 0;
    for (const char *name; folder != NULL && (name = g_dir_read_name(folder)) != NULL;) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        struct stat status;
        bytes += lstat(file, &status) == 0 ? MAX(status.st_size, status.st_blocks * S_BLKSIZE) : 0;
        if (++files > limits->files)
            return g_strdup_printf(PASSED "files", limits->files);
        if (bytes > (int64_t)limits->disk_mib << 20)
            return g_strdup_printf(PASSED "MiB of files and output", limits->disk_mib);
    }
    return NULL;
}

// Processes come before memory, since each of them counts the memory that they share.
char *sandbox_limits_excess(const SandboxLimits *limits, const Usage *usage, const char *folder)
{
    if (usage->threads > limits->processes)
        return g_strdup_printf(PASSED "processes and threads", limits->processes);
    if (usage->memory_bytes > (int64_t)limits->memory_mib << 20)
        return g_strdup_printf(PASSED "MiB of memory", limits->memory_mib);
    if (usage->spent_us > (int64_t)limits->seconds * G_USEC_PER_SEC)
        return g_strdup_printf(PASSED "seconds", limits->seconds);
    return folder_excess(limits, folder);
}
