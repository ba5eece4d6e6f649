#include "runtime/runner/waiting.h"

#include "runtime/state/assembler.h"
#include "runtime/state/modules.h"
#include "runtime/state/runtime.h"
#include "trace/protocol.h"

#include <limits.h>
#include <poll.h>
#include <sys/inotify.h>
#include <unistd.h>

// The device code comes well before the program does. NULL if it did not, or if the folder cannot be watched.
static GMappedFile *wait_for_device_code(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, DEVICE_CODE_FILE, NULL);
    struct pollfd sources[] = {{READY_FD, POLLIN}, {inotify_init1(IN_CLOEXEC), POLLIN}};
    int changes = sources[1].fd;
    if (changes < 0)
        return NULL;
    inotify_add_watch(changes, folder, IN_MOVED_TO);
    GMappedFile *file;
    char change[sizeof(struct inotify_event) + NAME_MAX + 1];
    while ((file = g_mapped_file_new(path, FALSE, NULL)) == NULL)
        if (poll(sources, G_N_ELEMENTS(sources), -1) < 0 || sources[0].revents != 0 ||
            read(changes, change, sizeof change) < 0)
            break;
    close(changes);
    return file;
}

bool wait_for_program(const char *folder)
{
    if (runtime.backend->is_gpu)
        modules_assemble(0); // the lab's own kernels
    g_autoptr(GMappedFile) file = wait_for_device_code(folder);
    const char *fat_binary = file == NULL ? NULL : g_mapped_file_get_contents(file);
    g_autofree char *ptx = fat_binary == NULL ? NULL : modules_find_ptx(fat_binary);
    if (ptx != NULL)
        assemble_ahead(ptx, runtime.backend->architecture, runtime.policy->has_fixed_device);
    char ready;
    bool is_ready = read(READY_FD, &ready, 1) == 1;
    close(READY_FD);
    return is_ready;
}
