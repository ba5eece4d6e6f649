// libc is not instrumented, so we note the bytes that its memory and string functions must touch.
#include "runtime/hooks/hooks.h"

#include <stdlib.h>
#include <string.h>

// The kit calls these functions too, and should not pay for measuring.
#define IN_PROGRAM(notes)                                                                                    \
    do {                                                                                                     \
        if (host_active != NULL) {                                                                           \
            notes;                                                                                           \
        }                                                                                                    \
    } while (0)

static size_t with_terminator(const char *text)
{
    return REAL(strlen)(text) + 1;
}

static size_t at_most(const char *text, size_t limit)
{
    return MIN(REAL(strnlen)(text, limit) + 1, limit);
}

// A comparison of strings stops at the first difference or terminator.
static void note_comparison(const void *caller, const char *a, const char *b, size_t limit)
{
    size_t same = 0;
    while (same < limit && a[same] == b[same] && a[same] != '\0')
        same++;
    accesses_note(caller, a, MIN(same + 1, limit), ACCESS_READ);
    accesses_note(caller, b, MIN(same + 1, limit), ACCESS_READ);
}

static size_t bytes_up_to(const void *start, const void *found, size_t otherwise)
{
    return found != NULL ? (size_t)((const char *)found - (const char *)start) + 1 : otherwise;
}

void *memcpy(void *to, const void *from, size_t size)
{
    IN_PROGRAM(NOTE_READ(from, size); NOTE_WRITE(to, size));
    return REAL(memcpy)(to, from, size);
}

void *memmove(void *to, const void *from, size_t size)
{
    IN_PROGRAM(NOTE_READ(from, size); NOTE_WRITE(to, size));
    return REAL(memmove)(to, from, size);
}

void *memset(void *to, int value, size_t size)
{
    NOTE_WRITE(to, size);
    return REAL(memset)(to, value, size);
}

int memcmp(const void *a, const void *b, size_t size)
{
    IN_PROGRAM(NOTE_READ(a, size); NOTE_READ(b, size));
    return REAL(memcmp)(a, b, size);
}

void *memchr(const void *bytes, int value, size_t size)
{
    void *found = REAL(memchr)(bytes, value, size);
    NOTE_READ(bytes, bytes_up_to(bytes, found, size));
    return found;
}

size_t strlen(const char *text)
{
    size_t length = REAL(strlen)(text);
    NOTE_READ(text, length + 1);
    return length;
}

size_t strnlen(const char *text, size_t limit)
{
    IN_PROGRAM(NOTE_READ(text, at_most(text, limit)));
    return REAL(strnlen)(text, limit);
}

int strcmp(const char *a, const char *b)
{
    IN_PROGRAM(note_comparison(CALLER, a, b, SIZE_MAX));
    return REAL(strcmp)(a, b);
}

int strncmp(const char *a, const char *b, size_t limit)
{
    IN_PROGRAM(note_comparison(CALLER, a, b, limit));
    return REAL(strncmp)(a, b, limit);
}

char *strcpy(char *to, const char *from)
{
    IN_PROGRAM(size_t size = with_terminator(from); NOTE_READ(from, size); NOTE_WRITE(to, size));
    return REAL(strcpy)(to, from);
}

char *strncpy(char *to, const char *from, size_t size)
{
    IN_PROGRAM(NOTE_READ(from, at_most(from, size)); NOTE_WRITE(to, size));
    return REAL(strncpy)(to, from, size);
}

static void note_append(const void *caller, char *to, const char *from, size_t limit)
{
    size_t kept = REAL(strlen)(to);
    accesses_note(caller, to, kept + 1, ACCESS_READ);
    accesses_note(caller, from, at_most(from, limit), ACCESS_READ);
    accesses_note(caller, to + kept, REAL(strnlen)(from, limit) + 1, ACCESS_WRITE);
}

char *strcat(char *to, const char *from)
{
    IN_PROGRAM(note_append(CALLER, to, from, PTRDIFF_MAX));
    return REAL(strcat)(to, from);
}

char *strncat(char *to, const char *from, size_t limit)
{
    IN_PROGRAM(note_append(CALLER, to, from, limit));
    return REAL(strncat)(to, from, limit);
}

char *strchr(const char *text, int letter)
{
    char *found = REAL(strchr)(text, letter);
    IN_PROGRAM(NOTE_READ(text, bytes_up_to(text, found, with_terminator(text))));
    return found;
}

char *strrchr(const char *text, int letter)
{
    IN_PROGRAM(NOTE_READ(text, with_terminator(text)));
    return REAL(strrchr)(text, letter);
}

char *strstr(const char *text, const char *part)
{
    char *found = REAL(strstr)(text, part);
    IN_PROGRAM(
        NOTE_READ(part, with_terminator(part));
        NOTE_READ(text, found != NULL ? (size_t)(found - text) + REAL(strlen)(part) : with_terminator(text)));
    return found;
}

char *strdup(const char *text)
{
    IN_PROGRAM(NOTE_READ(text, with_terminator(text)));
    return REAL(strdup)(text);
}

char *strndup(const char *text, size_t limit)
{
    IN_PROGRAM(NOTE_READ(text, at_most(text, limit)));
    return REAL(strndup)(text, limit);
}

size_t strspn(const char *text, const char *letters)
{
    size_t length = REAL(strspn)(text, letters);
    NOTE_READ(text, length + 1);
    return length;
}

size_t strcspn(const char *text, const char *letters)
{
    size_t length = REAL(strcspn)(text, letters);
    NOTE_READ(text, length + 1);
    return length;
}

char *strtok(char *text, const char *separators)
{
    char *token = REAL(strtok)(text, separators);
    if (token != NULL)
        IN_PROGRAM(NOTE_READ(token, with_terminator(token)));
    return token;
}

// It reads at least as far as strcmp.
int strcasecmp(const char *a, const char *b)
{
    IN_PROGRAM(note_comparison(CALLER, a, b, SIZE_MAX));
    return REAL(strcasecmp)(a, b);
}

void qsort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count > 1)
        NOTE_WRITE(items, count * size);
    REAL(qsort)(items, count, size, compare);
}
