// Whether the student's function gives back the memory that it takes.
#pragma once

// Fails if it returns with device, managed or pinned memory of its own still allocated.
void expect_no_leaks(void);
