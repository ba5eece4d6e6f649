// Steps are drawn blindly, and dropped if they are invalid or add more hazards than the program may have.
// So a clean program is often clean by a single edge.
#include "tests/property_generator.h"

#include "tests/property_oracle.h"

enum { MIN_STEPS = 8, MAX_CAPTURED = 3, MAX_SINGLE_QUERIES = 1, BLOCK_BYTES = 64, MANY_PIECES = 65 };

static const int weights[STEP_KIND_COUNT] = {
    [STEP_SET_DEVICE] = 5,     [STEP_CREATE_STREAM] = 8,
    [STEP_DESTROY_STREAM] = 2, [STEP_RECORD] = 14,
    [STEP_WAIT_EVENT] = 20,    [STEP_SYNC_EVENT] = 4,
    [STEP_POLL_EVENT] = 3,     [STEP_QUERY_EVENT] = 2,
    [STEP_SYNC_STREAM] = 4,    [STEP_POLL_STREAM] = 2,
    [STEP_QUERY_STREAM] = 1,   [STEP_SYNC_DEVICE] = 1,
    [STEP_COPY] = 8,           [STEP_COPY_ASYNC] = 20,
    [STEP_COPY_PEER] = 6,      [STEP_COPY_PEER_ASYNC] = 12,
    [STEP_MEMSET] = 3,         [STEP_MEMSET_ASYNC] = 5,
    [STEP_KERNEL] = 24,        [STEP_ATOMIC_KERNEL] = 10,
    [STEP_HOST_ACCESS] = 24,   [STEP_HOST_FUNCTION] = 10,
    [STEP_MALLOC_ASYNC] = 8,   [STEP_FREE_ASYNC] = 2,
    [STEP_FREE] = 3,           [STEP_LAUNCH_GRAPH] = 12,
};

// Some cases are too rare in an even mix, so some programs dwell on them, in a single buffer.
typedef enum { THEME_MIXED, THEME_INTERLEAVED_STRIDES, THEME_ATOMICS_OF_TWO_DEVICES } Theme;

typedef struct {
    GRand *random;
    Theme theme;
    Program program;
    Buffer favourites[3]; // most accesses go to these, so that they meet
    int device;
    Queue slots[STREAM_SLOTS]; // QUEUE_LEGACY where there is no stream
    bool is_allocated[BUFFER_COUNT];
    bool is_freed[BUFFER_COUNT];
    bool is_recorded[EVENT_COUNT];
    bool graph_uses[BUFFER_COUNT];
    bool can_launch_graph;
    int single_queries;
} Generator;

static int below(Generator *generator, int limit)
{
    return g_rand_int_range(generator->random, 0, limit);
}

static bool one_in(Generator *generator, int count)
{
    return below(generator, count) == 0;
}

static StepKind draw_kind(Generator *generator)
{
    if (generator->theme == THEME_INTERLEAVED_STRIDES && one_in(generator, 2))
        return STEP_KERNEL;
    if (generator->theme == THEME_ATOMICS_OF_TWO_DEVICES && one_in(generator, 2))
        return one_in(generator, 3) ? STEP_SET_DEVICE : STEP_ATOMIC_KERNEL;
    int total = 0;
    for (StepKind kind = 0; kind < STEP_KIND_COUNT; kind++)
        total += weights[kind];
    StepKind kind = 0;
    for (int ticket = below(generator, total); ticket >= weights[kind]; kind++)
        ticket -= weights[kind];
    return kind;
}

static Queue draw_queue(Generator *generator)
{
    Queue created = generator->slots[below(generator, STREAM_SLOTS)];
    if (created.kind != QUEUE_LEGACY && !one_in(generator, 6))
        return created;
    return (Queue){one_in(generator, 2) ? QUEUE_PER_THREAD : QUEUE_LEGACY, generator->device};
}

static Queue draw_new_queue(Generator *generator)
{
    QueueKind kind = one_in(generator, 2) ? QUEUE_BLOCKING : QUEUE_NON_BLOCKING;
    return (Queue){kind, generator->device, below(generator, STREAM_SLOTS), generator->program.count};
}

static Buffer draw_buffer(Generator *generator)
{
    if (one_in(generator, 8))
        return below(generator, BUFFER_COUNT);
    return generator->favourites[below(generator, G_N_ELEMENTS(generator->favourites))];
}

static int draw_length(Generator *generator)
{
    return BLOCK_BYTES * (1 + below(generator, 3));
}

// Spans start at a block, or a byte to either side: they often just touch, or share one byte.
static Span draw_contiguous(Generator *generator, int count)
{
    int start = BLOCK_BYTES * below(generator, (BUFFER_BYTES - count) / BLOCK_BYTES + 1);
    if (one_in(generator, 4))
        start += one_in(generator, 2) ? 1 : -1;
    return (Span){draw_buffer(generator), CLAMP(start, 0, BUFFER_BYTES - count), 1, count};
}

static Span draw_span(Generator *generator)
{
    if (generator->theme == THEME_INTERLEAVED_STRIDES)
        return (Span){generator->favourites[0], below(generator, 6), 3, MANY_PIECES};
    if (!one_in(generator, 3))
        return draw_contiguous(generator, draw_length(generator));
    Span span = {draw_buffer(generator)};
    span.stride = 2 + below(generator, 2);
    span.count = MANY_PIECES + below(generator, 10);
    span.start = below(generator, BUFFER_BYTES - span.count * span.stride);
    return span;
}

static void draw_spans(Generator *generator, Step *step)
{
    switch (step->kind) {
    case STEP_COPY:
    case STEP_COPY_ASYNC:
    case STEP_COPY_PEER:
    case STEP_COPY_PEER_ASYNC:
        step->read = draw_contiguous(generator, draw_length(generator));
        step->written = draw_contiguous(generator, step->read.count);
        break;
    case STEP_MEMSET:
    case STEP_MEMSET_ASYNC:
    case STEP_ATOMIC_KERNEL:
        step->written = draw_contiguous(generator, draw_length(generator));
        if (step->kind == STEP_ATOMIC_KERNEL)
            step->written.start -= step->written.start % (int)sizeof(int);
        break;
    case STEP_KERNEL:
        step->read = draw_span(generator);
        step->written = draw_span(generator);
        if (one_in(generator, 2))
            *(one_in(generator, 2) ? &step->read : &step->written) = (Span){0};
        break;
    case STEP_HOST_ACCESS:
    case STEP_HOST_FUNCTION: {
        Span span = draw_span(generator);
        *(one_in(generator, 2) ? &step->read : &step->written) = span;
        break;
    }
    case STEP_MALLOC_ASYNC: step->written = (Span){BUFFER_POOLED, 0, 1, BUFFER_BYTES}; break;
    case STEP_FREE_ASYNC:
    case STEP_FREE: step->written = (Span){draw_buffer(generator), 0, 1, BUFFER_BYTES}; break;
    default: break;
    }
}

static Step draw_step(Generator *generator, StepKind kind)
{
    Step step = {kind, generator->device, draw_queue(generator)};
    step.event = below(generator, EVENT_COUNT);
    draw_spans(generator, &step);
    if (kind == STEP_SET_DEVICE)
        step.device = 1 - generator->device;
    else if (kind == STEP_CREATE_STREAM)
        step.queue = draw_new_queue(generator);
    else if (kind == STEP_COPY || kind == STEP_COPY_PEER || kind == STEP_MEMSET)
        step.queue = (Queue){QUEUE_LEGACY, generator->device};
    return step;
}

static bool is_live(const Generator *generator, Span span)
{
    return span.count == 0 || (generator->is_allocated[span.buffer] && !generator->is_freed[span.buffer]);
}

// Rules 74 and 80. Peer access does not extend to a pool.
static bool device_reaches(int device, Span span)
{
    return span.buffer != BUFFER_PAGEABLE && (span.buffer != BUFFER_POOLED || device == 0);
}

static bool suits_its_call(const Generator *generator, const Step *step)
{
    Buffer from = step->read.buffer;
    Buffer to = step->written.buffer;
    switch (step->kind) {
    case STEP_CREATE_STREAM: return generator->slots[step->queue.slot].kind == QUEUE_LEGACY;
    case STEP_DESTROY_STREAM: return step->queue.kind >= QUEUE_BLOCKING;
    case STEP_RECORD: return step->event % DEVICE_COUNT == step->queue.device;
    case STEP_QUERY_EVENT:
    case STEP_QUERY_STREAM: return generator->single_queries < MAX_SINGLE_QUERIES;
    case STEP_COPY:
    case STEP_COPY_ASYNC: return from != to;
    case STEP_COPY_PEER:
    case STEP_COPY_PEER_ASYNC:
        return !buffer_is_host(from) && !buffer_is_host(to) && buffer_device(from) != buffer_device(to);
    case STEP_MEMSET:
    case STEP_MEMSET_ASYNC: return device_reaches(step->queue.device, step->written);
    case STEP_KERNEL:
    case STEP_ATOMIC_KERNEL:
        return step->queue.device == step->device && device_reaches(step->device, step->read) &&
               device_reaches(step->device, step->written);
    case STEP_HOST_ACCESS:
    case STEP_HOST_FUNCTION: return buffer_is_host(from) || buffer_is_host(to);
    case STEP_FREE_ASYNC: return !buffer_is_host(to) && buffer_device(to) == step->queue.device;
    case STEP_LAUNCH_GRAPH:
        return generator->can_launch_graph && step->queue.device == 0 && step->device == 0;
    default: return true;
    }
}

static bool is_valid(const Generator *generator, const Step *step)
{
    if (step->kind == STEP_MALLOC_ASYNC)
        return !generator->is_allocated[BUFFER_POOLED] && step->queue.device == 0;
    return is_live(generator, step->read) && is_live(generator, step->written) &&
           suits_its_call(generator, step);
}

// A wait for an event that was never recorded is a case worth having, but not often.
static bool is_dull(Generator *generator, const Step *step)
{
    bool uses_event = step->kind >= STEP_WAIT_EVENT && step->kind <= STEP_QUERY_EVENT;
    return uses_event && !generator->is_recorded[step->event] && !one_in(generator, 5);
}

static void append(Generator *generator, Step step)
{
    generator->program.steps[generator->program.count++] = step;
    generator->device = step.device;
    switch (step.kind) {
    case STEP_CREATE_STREAM: generator->slots[step.queue.slot] = step.queue; break;
    case STEP_DESTROY_STREAM: generator->slots[step.queue.slot] = (Queue){QUEUE_LEGACY}; break;
    case STEP_RECORD: generator->is_recorded[step.event] = true; break;
    case STEP_QUERY_EVENT:
    case STEP_QUERY_STREAM: generator->single_queries++; break;
    case STEP_MALLOC_ASYNC: generator->is_allocated[step.written.buffer] = true; break;
    case STEP_FREE_ASYNC:
    case STEP_FREE:
        generator->is_freed[step.written.buffer] = true;
        generator->can_launch_graph &= !generator->graph_uses[step.written.buffer];
        break;
    default: break;
    }
}

static int hazards_with(const Generator *generator, Step step)
{
    Program longer = generator->program;
    longer.steps[longer.count++] = step;
    Verdict verdict = oracle_judge(&longer);
    return verdict_total(&verdict);
}

static void capture_graph(Generator *generator)
{
    append(generator, (Step){STEP_BEGIN_CAPTURE});
    for (int tries = 0; tries < MAX_CAPTURED; tries++) {
        Step step = draw_step(generator, STEP_KERNEL);
        step.queue = (Queue){QUEUE_CAPTURING, 0, below(generator, 2)};
        if (!is_valid(generator, &step))
            continue;
        append(generator, step);
        generator->graph_uses[step.read.buffer] = true;
        generator->graph_uses[step.written.buffer] = true;
        generator->can_launch_graph = true;
    }
    append(generator, (Step){STEP_END_CAPTURE});
}

// A program of one hazard stays clean for its first half, so that the hazard has a history.
static void append_random_steps(Generator *generator, int length, int max_hazards)
{
    while (generator->program.count < length) {
        bool needs_streams = generator->program.count < 2;
        Step step = draw_step(generator, needs_streams ? STEP_CREATE_STREAM : draw_kind(generator));
        int allowed = max_hazards == 1 && generator->program.count < length / 2 ? 0 : max_hazards;
        if (is_valid(generator, &step) && !is_dull(generator, &step) &&
            hazards_with(generator, step) <= allowed)
            append(generator, step);
    }
}

static void choose_theme(Generator *generator)
{
    if (one_in(generator, 6))
        generator->theme = one_in(generator, 2) ? THEME_INTERLEAVED_STRIDES : THEME_ATOMICS_OF_TWO_DEVICES;
    for (size_t i = 0; i < G_N_ELEMENTS(generator->favourites); i++) {
        bool repeats = i > 0 && generator->theme != THEME_MIXED;
        generator->favourites[i] =
            repeats ? generator->favourites[0] : (Buffer)below(generator, BUFFER_COUNT);
    }
}

Program generate_program(guint32 seed)
{
    static const int hazard_limits[] = {0, 1, 1, 8};
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Generator generator = {random};
    for (Buffer buffer = 0; buffer < BUFFER_COUNT; buffer++)
        generator.is_allocated[buffer] = buffer != BUFFER_POOLED;
    choose_theme(&generator);
    if (one_in(&generator, 5))
        capture_graph(&generator);
    int length = MIN_STEPS + below(&generator, MAX_STEPS - MIN_STEPS + 1);
    append_random_steps(&generator, length, hazard_limits[below(&generator, G_N_ELEMENTS(hazard_limits))]);
    return generator.program;
}
