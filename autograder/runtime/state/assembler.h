// Runs ptxas, which turns PTX into code for one architecture and knows how many registers a kernel takes.
#pragma once

#include <glib.h>
#include <stdbool.h>

// `folder` takes the temporary files.
void assembler_init(const char *folder);

// Returns the cubin, or NULL. Either way `report` gets what ptxas printed. With `fit_any_block`, registers
// are capped so that a block of any size can launch. If the machine is at fault and not the code, the program
// stops.
GBytes *assemble(const char *ptx, int architecture, bool fit_any_block, char **report);

// Assembles PTX before the program is there. An assemble() of the very same is then immediate.
void assemble_ahead(const char *ptx, int architecture, bool fit_any_block);

int assembler_registers(const char *report, const char *kernel);
