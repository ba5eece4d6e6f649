// What most marking schemes are made of: predictions, the usual tests, and questions about the buffers of the
// lab's table. It builds on rubric.h, which a suite uses for all else.
#pragma once

#include "judge/rubric/rubric.h"
#include "lab/table.h"

enum { MOST_SNIPPETS = 10 };

// The suite reads each right answer off the snippet's own run, so no file that students get holds it.
typedef struct {
    int points;                           // for each snippet
    const char *questions[MOST_SNIPPETS]; // for each: what to think over after a wrong answer
    // By default a student says whether the kernel A is ordered before the last B. The lab's header then has
    // `enum { UNANSWERED, ORDERED, UNORDERED }`. One of these asks something else.
    bool (*is_ordered)(void);
    int (*number)(void); // never 0, which stands for no answer
} Predictions;

// Each begins an exercise, in the order of lab_scenarios. The argument must be static.
void rubric_predictions(Rubric *rubric, const Predictions *predictions);
void rubric_begin(Rubric *rubric, const Exercise *exercise);

// The points of the tests that most exercises have.
typedef struct {
    int gate;       // "the device does the work"
    int output;     // "the output is right"
    int order;      // "there is no ordering error"
    int no_waiting; // "the host does not wait"
    int no_leaks;   // "the memory is freed"
} UsualTests;

enum { LEFT_OUT = -1 };

void rubric_add_usual_tests(Rubric *rubric, UsualTests points);

// Adds those that are named, as in `.output = 5, .order = 0`, in the order above. An exercise that has no
// gate yet always gets one, since doing nothing is race-free. A member that is named overrides its LEFT_OUT.
#pragma GCC diagnostic ignored "-Woverride-init"
#define rubric_usual_tests(rubric, ...)                                                                      \
    rubric_add_usual_tests(rubric,                                                                           \
                           (UsualTests){LEFT_OUT, LEFT_OUT, LEFT_OUT, LEFT_OUT, LEFT_OUT, __VA_ARGS__})

// All that follows is for a test, and about its scenario.

// The gate: kernels compute the outputs from their inputs, and the student's work writes each step's buffer.
void expect_work_on_device(void);
void expect_every_step(void); // the second half of that

// Each output agrees with its reference: ints exactly, and floats within rounding.
void expect_outputs(void);

// Among `work`, what computes each of the exercise's steps can overlap what computes every other.
void expect_steps_overlap(Ops work);

// These come from the suite's own copy of the table, so they can be trusted.
const Exercise *this_exercise(void);
const Case *this_case(void);
size_t length_of(const Buffer *buffer);

// Each array has length_of() elements. The values come from the student's process: index nothing with them.
const void *input_in(const Buffer *buffer);
const void *result_in(const Buffer *buffer);
const void *reference_for(const Buffer *output);

Ops students_kernels(void);
Ops students_copies(void);
Ops writers_of(const Buffer *buffer); // among the student's work
Ops only(OpId op);

// `count` elements of a buffer, from the one at `first`.
typedef struct {
    const Buffer *buffer;
    size_t first, count;
} Part;

Part all_of(const Buffer *buffer);
Part chunk_of(const Buffer *buffer, size_t index, size_t count); // the last may reach past the end

// Those of `ops` whose data comes from the part, as with ops_fed_by(), and those that themselves touch it.
Ops fed_by(Ops ops, Part part);
Ops reading(Ops ops, Part part);
Ops writing(Ops ops, Part part);
