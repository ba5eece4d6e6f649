#include "runtime/host/debug_info.h"

#include "base/range_map.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <unistd.h>

typedef struct {
    Range range;
    Dwarf_Die entry;
} Function;

static Dwarf *dwarf;
static GTree *functions, *globals;

static int add_function(Dwarf_Die *entry, G_GNUC_UNUSED void *unused)
{
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;) {
        // Of an inline function's copies the linker keeps the first. The others lie at 0, or on top of it.
        if (start == 0 || range_map_find(functions, (Range){start, end}) != NULL)
            continue;
        Function *function = g_new(Function, 1);
        *function = (Function){.range = {start, end}, .entry = *entry};
        range_map_add(functions, function);
    }
    return DWARF_CB_OK;
}

static void add_globals(Elf *file, Elf_Scn *section)
{
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == NULL || header.sh_type != SHT_SYMTAB)
        return;
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol) != NULL; i++) {
        if (GELF_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_size == 0 || symbol.st_shndx == SHN_UNDEF)
            continue;
        Global *global = g_new(Global, 1);
        *global = (Global){.range = {symbol.st_value, symbol.st_value + symbol.st_size},
                           .name = elf_strptr(file, header.sh_link, symbol.st_name)};
        range_map_add(globals, global);
    }
}

// libdw parses a table of lines when it is first asked, on a stack that is larger than a signal handler's or
// a small thread's. So each is read now.
const char *debug_info_open(const char *path)
{
    functions = range_map_new();
    globals = range_map_new();
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    dwarf = dwarf_begin(descriptor, DWARF_C_READ);
    if (dwarf == NULL)
        return dwarf_errmsg(-1);
    Elf *file = dwarf_getelf(dwarf);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file, section)) != NULL;)
        add_globals(file, section);
    Dwarf_Die unit;
    for (Dwarf_CU *next = NULL; dwarf_get_units(dwarf, next, &next, NULL, NULL, &unit, NULL) == 0;) {
        dwarf_getsrclines(&unit, &(Dwarf_Lines *){NULL}, &(size_t){0});
        dwarf_getfuncs(&unit, add_function, NULL, 0);
    }
    close(descriptor);
    return NULL;
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned attribute)
{
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(entry, attribute, &(Dwarf_Attribute){0}), &number);
    return number;
}

// Moves from a scope to the one inside it that holds the instruction, if there is one.
static bool enter_scope(Dwarf_Die *scope, uint64_t offset)
{
    for (int end = dwarf_child(scope, scope); end == 0; end = dwarf_siblingof(scope, scope))
        if (dwarf_haspc(scope, offset) > 0)
            return true;
    return false;
}

static void add_line(GArray *lines, const char *file, uint32_t line)
{
    if (file != NULL && line != 0)
        g_array_append_val(lines, ((SourceLine){.file = file, .line = line}));
}

GArray *debug_info_lines(uint64_t offset)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(SourceLine));
    Function *function = range_map_at(functions, offset);
    Dwarf_Die unit;
    Dwarf_Files *files;
    // A function that the compiler made up has lines, and no entry.
    bool has_unit = function != NULL ? dwarf_diecu(&function->entry, &unit, NULL, NULL)
                                     : dwarf_addrdie(dwarf, offset, &unit);
    if (!has_unit || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return lines;
    for (Dwarf_Die scope = function != NULL ? function->entry : unit; enter_scope(&scope, offset);)
        if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
            add_line(lines, dwarf_filesrc(files, number_of(&scope, DW_AT_call_file), NULL, NULL),
                     number_of(&scope, DW_AT_call_line));
    Dwarf_Line *own = dwarf_getsrc_die(&unit, offset);
    int number = 0;
    dwarf_lineno(own, &number);
    add_line(lines, dwarf_linesrc(own, NULL, NULL), number);
    return lines;
}

const Global *debug_info_global(uint64_t offset)
{
    return range_map_at(globals, offset);
}
