// What a lab's scenarios.c uses to call the student's functions. It runs in the student's process, so it
// judges nothing: it sets the scene, makes the call, and leaves data in the trace for the lab's suite.
//
//     scenario_begin("n = %d", n);
//     float *h_in = scenario_input("h_in", n), *h_out = scenario_output("h_out", n);
//     SCENARIO_CALL(the_function, h_in, h_out, n);
//     scenario_read("h_out", h_out, n * sizeof(float));
//     scenario_end();
//
// cases.h does most of this from the lab's table.
#pragma once

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stddef.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

#ifdef __cplusplus
extern "C" {
#endif

// A lab with no table defines this: for exercise 1, 2, ..., the function that runs its scenarios, and then
// NULL.
extern void (*const lab_exercises[])(void);

__attribute__((format(printf, 1, 2))) void scenario_begin(const char *description, ...);

// A scenario that runs only the lab's own code. It gives the suite facts, and the student no findings.
__attribute__((format(printf, 1, 2))) void scenario_begin_reference(const char *description, ...);

// A scenario starts with one device. What the functions below make belongs to the current one.
void scenario_devices(int count, bool peer_access);

// Real counts differ from card to card, so every kernel is said to use 32 registers, unless this says
// otherwise.
void scenario_registers(const char *kernel, int registers);

// Waits for all work, and frees what the functions below made.
void scenario_end(void);

// Reports call these by `name`: use the one that the student's function has for it.
float *scenario_input(const char *name, size_t count);   // pinned, random in [-1, 1), and noted under `name`
float *scenario_output(const char *name, size_t count);  // pinned, all NaN
void *scenario_pinned(const char *name, size_t bytes);   // all bytes 0xFF, as device memory is
void *scenario_pageable(const char *name, size_t bytes); // likewise
void *scenario_device(const char *name, size_t bytes);
cudaStream_t scenario_stream(const char *name, unsigned flags);

// From the exercise's own seeded sequence: in [low, high).
int scenario_random(int low, int high);

// Marks this moment in the trace, with data for the suite.
void scenario_note(const char *name, const void *data, size_t bytes);

// The same for a result that the host reads: it races with any work that may still write it.
void scenario_read(const char *name, const void *data, size_t bytes);

// Queues a download in `stream`. Its data is noted under `name` when the scenario ends.
void scenario_download(const char *name, const void *on_device, size_t bytes, cudaStream_t stream);

// The student's function of that name. The exercise fails if there is none.
void *scenario_enter(const char *function);
void scenario_returned(void);

// Calls the student's function, between the notes "call" and "return".
#define SCENARIO_CALL(function, ...) (STUDENT(function)(__VA_ARGS__), scenario_returned())
#define STUDENT(function) ((__typeof__(&(function)))scenario_enter(#function))

// A whole scenario: calls the student's function with 1 to `questions`, and notes the results as "answers".
#define SCENARIO_ASK(function, questions)                                                                    \
    do {                                                                                                     \
        __typeof__(function(1)) answers[questions];                                                          \
        scenario_begin("%s", "");                                                                            \
        for (int question = 1; question <= (questions); question++) {                                        \
            answers[question - 1] = STUDENT(function)(question);                                             \
            scenario_returned();                                                                             \
        }                                                                                                    \
        scenario_note("answers", answers, sizeof answers);                                                   \
        scenario_end();                                                                                      \
    } while (0)

#ifdef __cplusplus
}
#endif
