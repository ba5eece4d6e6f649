#include "runtime/host/variables.h"

#include "base/range_map.h"

#include <dlfcn.h>
#include <link.h>

typedef struct {
    Range range;
    const char *name;
} Global;

static GTree *globals;

static void add_symbols(const char *file, const ElfW(Shdr) * sections, const ElfW(Shdr) * table,
                        uintptr_t base)
{
    const ElfW(Sym) *symbols = (const void *)(file + table->sh_offset);
    for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++) {
        if (ELF64_ST_TYPE(symbols[i].st_info) != STT_OBJECT || symbols[i].st_size == 0 ||
            symbols[i].st_shndx == SHN_UNDEF)
            continue;
        Global *global = g_new(Global, 1);
        *global = (Global){{base + symbols[i].st_value, base + symbols[i].st_value + symbols[i].st_size},
                           file + sections[table->sh_link].sh_offset + symbols[i].st_name};
        range_map_add(globals, global);
    }
}

// The file stays mapped, for the names.
void variables_load(void *program)
{
    struct link_map *loaded;
    GMappedFile *mapping = dlinfo(program, RTLD_DI_LINKMAP, &loaded) == 0
                               ? g_mapped_file_new(loaded->l_name, FALSE, NULL)
                               : NULL;
    if (mapping == NULL)
        return;
    globals = range_map_new();
    const char *file = g_mapped_file_get_contents(mapping);
    const ElfW(Ehdr) *header = (const void *)file;
    const ElfW(Shdr) *sections = (const void *)(file + header->e_shoff);
    for (int i = 0; i < header->e_shnum; i++)
        if (sections[i].sh_type == SHT_SYMTAB)
            add_symbols(file, sections, &sections[i], loaded->l_addr);
}

bool variables_find(const HostThread *thread, uint64_t address, Range *range, const char **name)
{
    const Global *global = globals == NULL ? NULL : range_map_at(globals, address);
    if (global != NULL) {
        *range = global->range;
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
