// The files that exist for a process in bubblewrap. Each keeps its own path, so reports read as they do
// outside.
#pragma once

#include <glib.h>
#include <stdbool.h>

bool sandbox_view_has_gpu(void);

// Appends bubblewrap's arguments. All is read-only but `folder`.
void sandbox_view_add(GPtrArray *arguments, const char *folder, const char *source, bool with_gpu);
