// Where the kit's own files are, from where its program is. All results are to g_free().
#pragma once

#include <glib.h>
#include <stdbool.h>

// The streamlab command.
char *kit_command_path(void);

// What was built: the runner, and a folder for each lab.
char *kit_library_path(const char *name, const char *file);

// What was written: labs, solutions, kernels and docs. The list of parts ends with NULL.
G_GNUC_NULL_TERMINATED char *kit_source_path(const char *first, ...);

// Did `make install` put the program here? If not, it lies in the build folder of a checkout or a student's
// kit.
bool kit_is_installed(void);
