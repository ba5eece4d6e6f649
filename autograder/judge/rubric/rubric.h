// What a lab's suite.c is written with: titled tests with points, and what they may ask about a scenario.
// scheme.h adds the parts that most labs share.
//
// A test is a Check test. It runs outside the student's process, once for each scenario of its exercise, and
// earns its points if it passes every time. A failure's message is what the student reads.
#pragma once

#include "trace/record.h"

#include <check.h>

typedef struct Rubric Rubric;

// Each lab defines this, and lists its marking scheme in it.
void lab_rubric(Rubric *rubric);

typedef enum {
    TEST_PLAIN,
    TEST_GATE,   // the exercise's later tests wait until it passes
    TEST_OUTPUT, // also fails beside a race, since right output would be luck
} TestRole;

void rubric_exercise(Rubric *rubric, const char *title);
void rubric_test(Rubric *rubric, int points, TestRole role, const char *title, const TTest *test);

// For a test that takes a number, which it gets as Check's _i.
void rubric_numbered_test(Rubric *rubric, int points, const char *title, const TTest *test, int number);

// The test that the exercise has no error finding, and no unpromised wait.
void rubric_order_test(Rubric *rubric, int points);

// All that follows is about the current scenario, and is freed when the test ends.

void *test_memory(size_t bytes); // zeroed

// For the rest of the test, the current scenario is the reference one with that description.
__attribute__((format(printf, 1, 2))) void look_at_reference(const char *description, ...);

// Check writes to a file at each assertion that holds, to locate a crash in a forked test. Ours are not
// forked, and make tens of thousands.
#define _mark_point(file, line) ((void)0)

// Ends the test with a fault of the lab's or the kit's. The exercise then gets no verdict.
__attribute__((format(printf, 1, 2), noreturn)) void rubric_internal_error(const char *problem, ...);

// The student's process could forge what scenarios.c notes, and tests run outside the sandbox. So state with
// this whatever keeps an index in bounds or a loop short. If it is false, the exercise gets no verdict.
#define expect_sound(condition)                                                                              \
    ((condition) ? (void)0 : rubric_internal_error("the trace is damaged: not %s", #condition))

enum { MOST_ELEMENTS = 1 << 24, MOST_ROUNDS = 256 }; // of an array or a loop; far above any scenario's

// What scenarios.c noted under that name.
const void *noted(const char *name, size_t bytes);
const float *noted_floats(const char *name, size_t *count);
int noted_size(const char *name, int most); // an int from 1 to `most`

// Fails unless the floats noted under `name` are within rounding of `expected`. NaN never is.
void expect_floats(const char *name, const float *expected, size_t expected_count);

typedef struct {
    const OpId *ids;
    size_t count;
} Ops;

OpId op_at(Ops ops, size_t index); // for one that the scenario is sure to have

// Work that the student's code submitted, in its order: kernels, copies, memsets and callbacks.
Ops students_work(void);
Ops ops_of_kind(Ops ops, OpKind kind);
Ops ops_reading(Ops ops, const char *buffer);
Ops ops_writing(Ops ops, const char *buffer);

Ops ops_using_memory(Ops ops, MemoryKind kind, bool writes); // pageable memory is MEMORY_HEAP

// Those of `ops` for which `condition`, about the OpId `op`, holds.
#define FILTERED(ops, op, condition)                                                                         \
    ({                                                                                                       \
        Ops from_ = (ops);                                                                                   \
        OpId *kept_ = test_memory(from_.count * sizeof(OpId));                                               \
        size_t count_ = 0;                                                                                   \
        for (size_t i_ = 0; i_ < from_.count; i_++) {                                                        \
            OpId op = from_.ids[i_];                                                                         \
            if (condition)                                                                                   \
                kept_[count_++] = op;                                                                        \
        }                                                                                                    \
        (Ops){kept_, count_};                                                                                \
    })

// Those whose data comes, through any number of steps, from these bytes of a buffer. It follows whole
// operations: after one upload of everything, all later work is fed by every byte. Use ops_footprint() there.
Ops ops_fed_by(Ops ops, const char *buffer, size_t offset, size_t bytes);

// What the student's code submitted of any one kind, work or not.
Ops students_ops(OpKind kind);

// The lab's own work too.
Ops all_work(void);
Ops kernels_named(const char *name);

bool is_ordered(OpId first, OpId second); // by promise
bool can_overlap(OpId a, OpId b);

// Fails unless what reaches `output` is computed from `input` by kernels, and from nothing that the host
// computed.
void expect_computed_on_device(const char *output, const char *input);

// Fails if CUDA refused one of the calls, and names it.
void expect_no_failed_call(void);

// Fails if the work uses any memory but these. The list ends with NULL.
void expect_only_buffers(Ops ops, const char *const *buffers);

// Fails, and shows the chain of lines at fault, unless some `a` can overlap some `b`. `claim` says what
// cannot.
__attribute__((format(printf, 3, 4))) void expect_overlap(Ops a, Ops b, const char *claim, ...);

// Fails if the student's code blocks the host until work is done.
void expect_no_blocking(void);

// The same, and a query that waits until it succeeds counts as blocking too.
void expect_no_waiting(void);

// Fails unless the host polls an event, and notes `chore` between its polls, while `last` may still be
// running.
void expect_polling(OpId last, const char *chore);

// The two event records whose elapsed time the student's code read, if it was `milliseconds`.
bool find_timing(float milliseconds, OpId *start, OpId *stop);

// Times on the fixed device, from a model that judge/analysis/model.h describes. They are never measured.
double modelled_start_ms(OpId op);
double modelled_end_ms(OpId op);
double modelled_ms(Ops ops); // from the first start to the last end
size_t modelled_most_at_once(Ops ops);

// Where an operation was submitted.
typedef struct {
    StreamId id;
    StreamType type;
    int device;
    int priority;
} StreamFacts;

StreamFacts op_stream(OpId op);
ThreadId op_thread(OpId op);   // the scenario's own is 1
OpId op_graph_launch(OpId op); // the same for all nodes of one launch; 0 outside a graph
const char *op_name(OpId op);  // the kernel's, or the call's

// Which bytes of a buffer the operations read, or write, as offsets into it.
RangeSet ops_footprint(Ops ops, const char *buffer, bool writes);

// How often the student's code makes a CUDA call, such as "cudaMallocAsync", whether or not it succeeds.
size_t calls_to(const char *function);

const char *op_text(OpId op); // "`scale` at line 41"
