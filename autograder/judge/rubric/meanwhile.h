// What the host can do while work is still running. A moment of the host's is a note of the scenario.
#pragma once

#include "judge/rubric/rubric.h"

// Fails unless each of `ops` may still be running at some note named `note`. `moment` is what the message
// calls that: "do_host_work() runs", "your function returns".
void expect_running_at(Ops ops, const char *note, const char *moment);

// How many notes have that name.
size_t times_noted(const char *note);
