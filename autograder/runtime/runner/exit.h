// The end of a program that ran its course, and the stand-ins for exit() that see it coming.
#pragma once

// Lets queued work finish, and says so in the trace.
void exit_finish_work(void);
