// Finds the variable in which the program keeps a stream, an event or a buffer.
#pragma once

#include "judge/explain/words.h"

// For the record that introduced the object: "copy", "streams[2]", or "s #3" for the third that one variable
// held. NULL if the source does not say.
const char *identifier_of_object(Words *words, const Record *record);

// The variable that a copy gives for the memory at `address`, or NULL.
const char *identifier_of_host_memory(Words *words, OpId op, uint64_t address);
