// Makes random stream programs in which every call is valid, so that only their order can be wrong.
#pragma once

#include "tests/property_program.h"

// The seed alone decides the program. About half have no hazard, and a third exactly one.
Program generate_program(guint32 seed);
