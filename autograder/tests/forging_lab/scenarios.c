#include "lab97.h"
#include "runner/scenario.h"

static void note_size(void)
{
    scenario_begin("any size");
    int size = STUDENT(claimed_size)();
    scenario_returned();
    scenario_note("size", &size, sizeof size);
    scenario_end();
}

void (*const lab_exercises[])(void) = {note_size, note_size, NULL};
