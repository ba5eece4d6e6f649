// Runs a lab's exercises on the student's code.
#pragma once

#include <stdint.h>

// Before the student's file is loaded, since that may call functions of the lab's.
void lab_load(const char *scenarios_path);

void lab_run(void *program, uint32_t first_exercise, uint32_t last_exercise, uint32_t seed);

// From the exercise's own seeded sequence: in [low, high).
float lab_random_float(double low, double high);
