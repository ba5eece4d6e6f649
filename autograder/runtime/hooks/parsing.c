// Notes the bytes that libc reads and writes when it parses text.
//
// glibc's headers send these functions to other symbols, by language standard. So each hook has a name of its
// own here, and gives its symbol explicitly.
#include "runtime/hooks/hooks.h"

#include <stdarg.h>
#include <stdio.h>

#define NUMBER_HOOK(type, symbol, base_parameter, base_argument)                                             \
    type hook_##symbol(const char *text, char **end base_parameter) __asm__(#symbol);                        \
    type hook_##symbol(const char *text, char **end base_parameter)                                          \
    {                                                                                                        \
        char *stop;                                                                                          \
        type value = REAL_AS(hook_##symbol, #symbol)(text, &stop base_argument);                             \
        NOTE_READ(text, stop - text + 1);                                                                    \
        if (end != NULL)                                                                                     \
            *end = stop;                                                                                     \
        return value;                                                                                        \
    }

#define AND(what) , what
#define INTEGER_HOOKS(type, name)                                                                            \
    NUMBER_HOOK(type, name, AND(int base), AND(base))                                                        \
    NUMBER_HOOK(type, __isoc23_##name, AND(int base), AND(base))

// NOLINTBEGIN(bugprone-macro-parentheses)
INTEGER_HOOKS(long, strtol)
INTEGER_HOOKS(unsigned long, strtoul)
INTEGER_HOOKS(long long, strtoll)
INTEGER_HOOKS(unsigned long long, strtoull)
NUMBER_HOOK(double, strtod, , )
NUMBER_HOOK(float, strtof, , )
// NOLINTEND(bugprone-macro-parentheses)

#define SHORTHAND_HOOK(type, symbol)                                                                         \
    type hook_##symbol(const char *text) __asm__(#symbol);                                                   \
    type hook_##symbol(const char *text)                                                                     \
    {                                                                                                        \
        NOTE_READ(text, 1);                                                                                  \
        return REAL_AS(hook_##symbol, #symbol)(text);                                                        \
    }

SHORTHAND_HOOK(int, atoi)
SHORTHAND_HOOK(long, atol)
SHORTHAND_HOOK(double, atof)

// Each assigned conversion has written at least the first byte behind its pointer.
static int noted_scan(const void *caller, int assigned, va_list targets)
{
    for (int i = 0; i < assigned; i++)
        accesses_note(caller, va_arg(targets, void *), 1, ACCESS_WRITE);
    return assigned;
}

#define SCAN_HOOK(symbol, source_parameter, scan)                                                            \
    int hook_##symbol(source_parameter const char *format, ...) __asm__(#symbol);                            \
    int hook_##symbol(source_parameter const char *format, ...)                                              \
    {                                                                                                        \
        va_list arguments, targets;                                                                          \
        va_start(arguments, format);                                                                         \
        va_copy(targets, arguments);                                                                         \
        int assigned = noted_scan(CALLER, scan, targets);                                                    \
        va_end(targets);                                                                                     \
        va_end(arguments);                                                                                   \
        return assigned;                                                                                     \
    }

#define BEFORE(what) what,
#define SCAN_HOOKS(prefix)                                                                                   \
    SCAN_HOOK(prefix##scanf, , vscanf(format, arguments))                                                    \
    SCAN_HOOK(prefix##fscanf, BEFORE(FILE *file), vfscanf(file, format, arguments))                          \
    SCAN_HOOK(prefix##sscanf, BEFORE(const char *text),                                                      \
              (NOTE_READ(text, 1), vsscanf(text, format, arguments)))

SCAN_HOOKS(__isoc99_)
SCAN_HOOKS(__isoc23_)
