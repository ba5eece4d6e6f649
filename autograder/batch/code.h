// A source file as people save it, turned into the text that is graded. All results are to g_free().
#pragma once

#include "batch/basics.h"

// Converts text that begins with UTF-16's byte order mark to UTF-8, in place. Returns whether it did.
bool text_from_utf16(GString *text);

// UTF-8 with no byte order mark and with Unix line ends, or NULL if the bytes are not text. Typographic
// quotes and spaces, which cannot compile outside a comment or a literal, become plain; `mended` says so.
char *code_from_bytes(GString *bytes, bool *mended);

// A hash that comments and spacing do not change.
char *code_fingerprint(const char *code);
