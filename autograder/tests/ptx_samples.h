// The conformance samples: kernels with their inputs, for running on a GPU and in the interpreter.
//
// A family is one line of instructions.txt with all its alternatives, or one kernel of programs.cu.
#pragma once

#include "ptx/types.h"
#include "tests/ptx_harness.h"

#define GOLDEN_PATH KERNELS_FOLDER "golden.tsv"

enum { MAX_PLANES = 3, OLDEST_ARCHITECTURE = 75, NEWEST_ARCHITECTURE = 90 };

// Its input and output are planes of 64-bit words: one word for each thread, plane after plane.
typedef struct {
    char *description;
    TestLaunch launch; // owns `kernel` and `in`; `out` is the runner's to supply
    size_t plane_words;
    Type result_types[MAX_PLANES];
} Sample;

typedef struct {
    char *title;
    char *ptx;
    GArray *samples; // Sample
    double relative_error;
    double absolute_error;
} Family;

// Runs a sample: fills `launch.out` and `launch.printed`.
typedef void Runner(void *module, TestLaunch launch);

// Arrays of Family. `architecture` is a compute capability, such as 90.
GPtrArray *samples_of_instructions(int architecture);
GPtrArray *samples_of_programs(int architecture);

// ptx_inputs.c: what `thread` gets as operand 0 to 3. `kind` is a type's name, "count" or "lane".
uint64_t samples_input(const char *kind, uint32_t operand, uint32_t thread, uint32_t thread_count);
uint64_t samples_random(uint64_t seed);

// ptx_outcomes.c. An outcome is an array of uint64_t: the words that each sample wrote, then a digest of any
// text.
GArray *outcome_of(const Family *family, Runner *run, void *module);
GArray *outcome_in_interpreter(const Family *family);
char *outcome_difference(const Family *family, const GArray *expected, const GArray *actual); // or NULL
char *outcome_to_golden(const Family *family, const GArray *outcome);
char *outcome_golden_difference(const Family *family, const char *golden, const GArray *actual); // or NULL
