// Finds files by a shell pattern, and removes folders.
#pragma once

#include <glib.h>

// The paths below `folder`, in order. The pattern may use braces; the folder's own name is taken literally.
GPtrArray *paths_matching(const char *folder, const char *pattern);

// With all that is in it. Links are removed, not followed.
void folder_remove(const char *path);
