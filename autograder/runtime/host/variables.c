#include "runtime/host/variables.h"

#include "runtime/host/debug_info.h"

#include <dlfcn.h>
#include <link.h>

static uint64_t load_address;

void variables_load(void *program)
{
    struct link_map *loaded;
    dlinfo(program, RTLD_DI_LINKMAP, &loaded);
    load_address = loaded->l_addr;
}

bool variables_find(const HostThread *thread, uint64_t address, Range *range, const char **name)
{
    const Global *global = load_address == 0 ? NULL : debug_info_global(address - load_address);
    if (global != NULL) {
        *range = (Range){load_address + global->range.start, load_address + global->range.end};
        *name = global->name;
        return true;
    }
    // Frames lie at falling addresses, so the innermost one whose top is above the address holds it.
    for (uint32_t depth = MIN(thread->depth, MAX_FRAMES); depth > 0 && address >= thread->stack.start;
         depth--) {
        if (address < thread->frames[depth - 1].top) {
            *range = (Range){address, thread->frames[depth - 1].top};
            *name = NULL;
            return true;
        }
    }
    return false;
}
