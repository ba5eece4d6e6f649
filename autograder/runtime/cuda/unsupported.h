// Stops the program at a runtime function that the kit lacks.
#pragma once

int unsupported_call(const char *name, const void *caller);
