// Runs a lab's scenarios from its table: once for each case, on buffers that the table describes.
//
//     static void run_squares(const Case *at)
//     {
//         scenario_begin("n = %d", at->n);
//         float *h_in = scenario_buffer(&H_IN), *h_out = scenario_buffer(&H_OUT);
//         SCENARIO_CALL(square_all, h_in, h_out, at->n);
//         scenario_collect(&H_OUT);
//     }
//
//     const LabScenario lab_scenarios[] = {{&SQUARES, run_squares}, {0}};
#pragma once

#include "lab/table.h"
#include "runtime/runner/scenario.h"

// A coding exercise has the first two members, and an exercise of predictions the last two.
typedef struct {
    const Exercise *exercise;
    void (*run)(const Case *at);      // begins a scenario, which the kit ends
    int snippets;                     // the student's predict() is asked about 1 to this
    void (*run_snippet)(int snippet); // in a reference scenario, which the kit begins and ends
} LabScenario;

// A lab defines this in place of lab_exercises: one for exercise 1, 2, ..., and then {0}.
extern const LabScenario lab_scenarios[];

// The first call in a scenario makes the buffer, on the current device, and draws an input's values.
void *scenario_buffer(const Buffer *buffer);
size_t scenario_bytes(const Buffer *buffer);

// These queue a copy or a memset, make their buffers if need be, and return the one on the device.
void *scenario_upload(const Buffer *to, const Buffer *from, cudaStream_t stream);
void *scenario_clear(const Buffer *buffer, cudaStream_t stream);

// These hand a result to the suite. The host reads it at once, or queues its download from the device.
void scenario_collect(const Buffer *buffer);
void scenario_fetch(const Buffer *buffer, cudaStream_t stream);

__attribute__((format(printf, 1, 2))) cudaStream_t scenario_non_blocking(const char *name, ...);

// For the runner: all the scenarios of one exercise.
void cases_run(const LabScenario *scenario);
