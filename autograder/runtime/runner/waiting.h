// What the runner does while the program is still being compiled.
#pragma once

#include <stdbool.h>

// Assembles what device code there is, and waits for the byte at READY_FD. False if none will come.
bool wait_for_program(const char *folder);
