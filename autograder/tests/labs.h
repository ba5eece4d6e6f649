// Finds the labs' files, for the tests that prove them.
#pragma once

#include "tests/kit.h"

// Under "labs" or "solutions", in each lab's folder or only in that of $LAB.
GPtrArray *labs_glob(const char *root, const char *pattern);

// "lab3-events" for any path that labs_glob() gives.
char *lab_of(const char *path);
