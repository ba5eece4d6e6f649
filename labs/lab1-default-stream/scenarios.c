// How lab 1 calls the student's functions. suite.c judges what they do.
#include "lab1.h"
#include "runner/scenario.h"

#include <stdio.h>

enum { NAME_BYTES = 32, OTHER_WORK_BYTES = 4096 };

// The first size is the one that most reports will show. With 1 or 3 elements, some workers have none.
static const int SIZES[] = {1000, 1, 3, 4099};

void run_snippet(int snippet, cudaStream_t s1, cudaStream_t s2, cudaStream_t non_blocking, int *h_value,
                 int *d_value);

void do_host_work(void)
{
    scenario_note("do_host_work", NULL, 0);
}

static void run_predict(void)
{
    SCENARIO_ASK(predict, SNIPPETS);
    for (int snippet = 1; snippet <= SNIPPETS; snippet++) {
        scenario_begin_reference("snippet %d", snippet);
        run_snippet(snippet, scenario_stream("s1", cudaStreamDefault),
                    scenario_stream("s2", cudaStreamDefault),
                    scenario_stream("non_blocking", cudaStreamNonBlocking),
                    scenario_pinned("h_value", sizeof(int)), scenario_device("d_value", sizeof(int)));
        scenario_end();
    }
}

// None is near zero, so a missing term always shows.
static float *fill_and_note(const char *note, float *values, int n)
{
    for (int i = 0; i < n; i++)
        values[i] = (float)scenario_random(100, 1000) / 100;
    scenario_note(note, values, n * sizeof(float));
    return values;
}

static float random_factor(void)
{
    float a = (float)scenario_random(4, 20) / 2;
    scenario_note("a", &a, sizeof a);
    return a;
}

// Work that shares nothing with the student's.
static void queue_other_work(cudaStream_t stream)
{
    cudaMemsetAsync(scenario_device("d_other", OTHER_WORK_BYTES), 0, OTHER_WORK_BYTES, stream);
}

static void run_round_trip(int n)
{
    size_t bytes = n * sizeof(float);
    float *x = fill_and_note("given x", scenario_pageable("x", bytes), n);
    float *y = fill_and_note("given y", scenario_pageable("y", bytes), n);
    float a = random_factor();
    SCENARIO_CALL(round_trip, x, y, n, a);
    scenario_read("y", y, bytes);
}

typedef struct {
    float *h_x, *h_y, *d_x, *d_y;
    float a;
} Operands;

static Operands pinned_operands(int n)
{
    size_t bytes = n * sizeof(float);
    Operands operands;
    operands.h_x = fill_and_note("given x", scenario_pinned("h_x", bytes), n);
    operands.h_y = fill_and_note("given y", scenario_pinned("h_y", bytes), n);
    operands.d_x = scenario_device("d_x", bytes);
    operands.d_y = scenario_device("d_y", bytes);
    operands.a = random_factor();
    return operands;
}

static void run_work_meanwhile(int n)
{
    Operands in = pinned_operands(n);
    SCENARIO_CALL(work_meanwhile, in.h_x, in.h_y, in.d_x, in.d_y, n, in.a);
    scenario_read("h_y", in.h_y, n * sizeof(float));
}

// "left.h_x". It lasts until the next call.
static const char *member(const char *job, const char *field)
{
    static char name[NAME_BYTES];
    snprintf(name, sizeof name, "%s.%s", job, field);
    return name;
}

static Job new_job(const char *name, int n)
{
    Job job = {.n = n};
    job.h_x = scenario_input(member(name, "h_x"), n);
    job.h_y = scenario_output(member(name, "h_y"), n);
    job.d_x = scenario_device(member(name, "d_x"), n * sizeof(float));
    job.d_y = scenario_device(member(name, "d_y"), n * sizeof(float));
    job.stream = scenario_stream(member(name, "stream"), cudaStreamDefault);
    return job;
}

static void collect_job(const char *name, Job job)
{
    cudaStreamSynchronize(job.stream);
    scenario_read(member(name, "h_y"), job.h_y, job.n * sizeof(float));
}

static void run_two_jobs(int n)
{
    Job left = new_job("left", n), right = new_job("right", n / 2 + 1);
    SCENARIO_CALL(queue_two_jobs, left, right);
    collect_job("left", left);
    collect_job("right", right);
}

static void run_beside_library(int n)
{
    size_t bytes = n * sizeof(float);
    float *x = fill_and_note("given x", scenario_pageable("x", bytes), n), *y = scenario_pageable("y", bytes);
    float *d_x = scenario_device("d_x", bytes), *d_y = scenario_device("d_y", bytes);
    queue_other_work(cudaStreamLegacy);
    SCENARIO_CALL(smooth_beside_library, x, y, d_x, d_y, n);
    scenario_read("y", y, bytes);
}

static void run_in_threads(int n)
{
    Operands in = pinned_operands(n);
    queue_other_work(scenario_stream("other", cudaStreamDefault));
    SCENARIO_CALL(saxpy_in_threads, in.h_x, in.h_y, in.d_x, in.d_y, n, in.a);
    scenario_read("h_y", in.h_y, n * sizeof(float));
}

static void at_each_size(void (*run)(int n))
{
    for (size_t i = 0; i < COUNT(SIZES); i++) {
        scenario_begin("n = %d", SIZES[i]);
        run(SIZES[i]);
        scenario_end();
    }
}

static void exercise_2(void)
{
    at_each_size(run_round_trip);
}

static void exercise_3(void)
{
    at_each_size(run_work_meanwhile);
}

static void exercise_4(void)
{
    at_each_size(run_two_jobs);
}

static void exercise_5(void)
{
    at_each_size(run_beside_library);
}

static void exercise_6(void)
{
    at_each_size(run_in_threads);
}

void (*const lab_exercises[])(void) = {run_predict, exercise_2, exercise_3, exercise_4,
                                       exercise_5,  exercise_6, NULL};
