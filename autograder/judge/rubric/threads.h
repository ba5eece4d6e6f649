// Tests on the student's own host threads.
#pragma once

// Fails if two host threads use the same memory in no fixed order, and one of them writes it. That is no
// finding, since no CUDA work takes part. But the calls that such threads go on to make are a matter of luck.
void expect_no_race_between_threads(void);
