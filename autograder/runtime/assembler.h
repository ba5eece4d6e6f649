// Runs ptxas, which turns PTX into code for one architecture and knows how many registers a kernel takes.
#pragma once

#include <glib.h>
#include <stdbool.h>

// `folder` takes the temporary files.
void assembler_init(const char *folder);

// Returns the cubin, or NULL. Either way `report` gets what ptxas printed. With `fit_any_block`, registers
// are capped so that a block of any size can launch.
GBytes *assemble(const char *ptx, int architecture, bool fit_any_block, char **report);

int assembler_registers(const char *report, const char *kernel);
