// Rule numbers are those of docs/rules.md.
#include "tests/property_oracle.h"

#include <stdint.h>

enum { MAX_NODES = 192, ROW_WORDS = MAX_NODES / 64, MAX_TOUCHES = 2 * MAX_NODES, NO_NODE = -1 };

// Bit a of row b says that a is before b.
typedef struct {
    uint64_t rows[MAX_NODES][ROW_WORDS];
} Matrix;

typedef enum { PROMISED, LIKELY } Certainty;

typedef enum { TOUCH_READ, TOUCH_WRITE, TOUCH_ATOMIC, TOUCH_RELEASE } TouchKind;

typedef struct {
    TouchKind kind;
    Span span;
    int node;
    int step;
    int device;
} Touch;

// A node that was put in a stream.
typedef struct {
    int node;
    Queue queue;
    bool fences_devices;
} Item;

typedef struct {
    const Program *program;
    Matrix promised;
    Matrix likely; // holds the promised edges too
    int node_count;
    Item items[MAX_NODES];
    int item_count;
    Touch touches[MAX_TOUCHES];
    int touch_count;
    int host; // the host's latest node
    int snapshots[EVENT_COUNT];
    int last_graph_launch;
} Model;

static bool is_before(const Matrix *matrix, int a, int b)
{
    return (matrix->rows[b][a / 64] >> (a % 64)) & 1;
}

static void set_before(Matrix *matrix, int a, int b)
{
    matrix->rows[b][a / 64] |= UINT64_C(1) << (a % 64);
}

// Warshall's algorithm.
static void close_transitively(Matrix *matrix, int node_count)
{
    for (int via = 0; via < node_count; via++)
        for (int b = 0; b < node_count; b++)
            for (int word = 0; word < ROW_WORDS && is_before(matrix, via, b); word++)
                matrix->rows[b][word] |= matrix->rows[via][word];
}

static void add_edge(Model *model, int from, int to, Certainty certainty)
{
    if (from == NO_NODE)
        return;
    set_before(&model->likely, from, to);
    if (certainty == PROMISED)
        set_before(&model->promised, from, to);
}

static int add_node_after(Model *model, int earlier)
{
    g_assert(model->node_count < MAX_NODES);
    add_edge(model, earlier, model->node_count, PROMISED);
    return model->node_count++;
}

static void add_touch(Model *model, TouchKind kind, Span span, int node, const Step *step)
{
    if (span.count > 0)
        model->touches[model->touch_count++] =
            (Touch){kind, span, node, (int)(step - model->program->steps), step->device};
}

static void add_accesses(Model *model, int node, const Step *step)
{
    add_touch(model, TOUCH_READ, step->read, node, step);
    add_touch(model, step->kind == STEP_ATOMIC_KERNEL ? TOUCH_ATOMIC : TOUCH_WRITE, step->written, node,
              step);
}

static bool is_same_queue(Queue a, Queue b)
{
    return a.kind == b.kind && a.device == b.device && a.slot == b.slot && a.birth == b.birth;
}

// Rules 11, 12, 20 and 73.
static bool is_tied_to_legacy(Queue queue, Queue legacy)
{
    return legacy.kind == QUEUE_LEGACY && queue.device == legacy.device && queue.kind != QUEUE_NON_BLOCKING;
}

// Rules 1, 11 and 33.
static bool must_follow(Item earlier, Item later)
{
    return is_same_queue(earlier.queue, later.queue) || is_tied_to_legacy(earlier.queue, later.queue) ||
           is_tied_to_legacy(later.queue, earlier.queue) || earlier.fences_devices || later.fences_devices;
}

static int enqueue(Model *model, const Step *step)
{
    Item item = {add_node_after(model, model->host), step->queue, step->kind == STEP_COPY_PEER};
    for (int i = 0; i < model->item_count; i++)
        if (must_follow(model->items[i], item))
            add_edge(model, model->items[i].node, item.node, PROMISED);
    model->items[model->item_count++] = item;
    return item.node;
}

static int enqueue_work(Model *model, const Step *step)
{
    int node = enqueue(model, step);
    add_accesses(model, node, step);
    return node;
}

static int advance_host(Model *model)
{
    model->host = add_node_after(model, model->host);
    return model->host;
}

static void wait_for_node(Model *model, int node, Certainty certainty)
{
    add_edge(model, node, advance_host(model), certainty);
}

// Rules 5, 15 and 17.
static void wait_for_stream(Model *model, Queue queue)
{
    advance_host(model);
    for (int i = 0; i < model->item_count; i++)
        if (is_same_queue(model->items[i].queue, queue) || is_tied_to_legacy(model->items[i].queue, queue))
            add_edge(model, model->items[i].node, model->host, PROMISED);
}

// Rules 6 and 33: cudaMemcpyPeer is work of every device that it involves.
static void wait_for_device(Model *model, int device, Certainty certainty)
{
    advance_host(model);
    for (int i = 0; i < model->item_count; i++)
        if (model->items[i].queue.device == device || model->items[i].fences_devices)
            add_edge(model, model->items[i].node, model->host, certainty);
}

// Rules 45 to 47.
static void add_event_wait(Model *model, const Step *step)
{
    if (model->snapshots[step->event] != NO_NODE)
        add_edge(model, model->snapshots[step->event], enqueue(model, step), PROMISED);
}

// Rules 22 and 29: the host waits until the source is read, and not for the write.
static void add_pageable_upload(Model *model, const Step *step)
{
    int reading = enqueue(model, step);
    add_touch(model, TOUCH_READ, step->read, reading, step);
    add_touch(model, TOUCH_WRITE, step->written, enqueue(model, step), step);
    wait_for_node(model, reading, step->kind == STEP_COPY ? PROMISED : LIKELY);
}

// Rules 22 to 29.
static void add_copy(Model *model, const Step *step)
{
    bool from_host = buffer_is_host(step->read.buffer);
    bool to_host = buffer_is_host(step->written.buffer);
    if (step->read.buffer == BUFFER_PAGEABLE && !to_host) {
        add_pageable_upload(model, step);
        return;
    }
    int copy = enqueue_work(model, step);
    if (step->kind == STEP_COPY ? from_host || to_host : from_host && to_host)
        wait_for_node(model, copy, PROMISED);
    else if (step->written.buffer == BUFFER_PAGEABLE)
        wait_for_node(model, copy, LIKELY);
}

// Rule 31.
static void add_memset(Model *model, const Step *step)
{
    int node = enqueue_work(model, step);
    if (buffer_is_host(step->written.buffer))
        wait_for_node(model, node, PROMISED);
}

// Rules 37, 38 and 40. Work that is pending at a call which likely waits is by itself no hazard.
static void add_free(Model *model, const Step *step)
{
    Buffer buffer = step->written.buffer;
    bool waits = buffer != BUFFER_POOLED && buffer != BUFFER_PAGEABLE;
    for (int device = 0; device < DEVICE_COUNT && waits; device++)
        if (buffer_is_host(buffer) || buffer_device(buffer) == device)
            wait_for_device(model, device, LIKELY);
    if (!waits)
        add_touch(model, TOUCH_RELEASE, step->written, advance_host(model), step);
}

// Rules 89 and 90.
static void add_graph_launch(Model *model, const Step *launch)
{
    int start = enqueue(model, launch);
    add_edge(model, model->last_graph_launch, start, PROMISED);
    int branch_ends[] = {start, start};
    for (const Step *step = model->program->steps; step < launch; step++) {
        if (step->queue.kind != QUEUE_CAPTURING)
            continue;
        int *end = &branch_ends[step->queue.slot];
        *end = add_node_after(model, *end);
        add_accesses(model, *end, step);
    }
    model->last_graph_launch = enqueue(model, launch);
    add_edge(model, branch_ends[0], model->last_graph_launch, PROMISED);
    add_edge(model, branch_ends[1], model->last_graph_launch, PROMISED);
}

static void add_step(Model *model, const Step *step)
{
    switch (step->kind) {
    case STEP_RECORD: model->snapshots[step->event] = enqueue(model, step); break;
    case STEP_WAIT_EVENT: add_event_wait(model, step); break;
    case STEP_SYNC_EVENT:
    case STEP_POLL_EVENT: wait_for_node(model, model->snapshots[step->event], PROMISED); break;
    case STEP_SYNC_STREAM:
    case STEP_POLL_STREAM: wait_for_stream(model, step->queue); break;
    case STEP_SYNC_DEVICE: wait_for_device(model, step->device, PROMISED); break;
    case STEP_COPY:
    case STEP_COPY_ASYNC: add_copy(model, step); break;
    case STEP_MEMSET: add_memset(model, step); break;
    case STEP_COPY_PEER:
    case STEP_COPY_PEER_ASYNC:
    case STEP_MEMSET_ASYNC:
    case STEP_KERNEL:
    case STEP_ATOMIC_KERNEL:
    case STEP_HOST_FUNCTION:
    case STEP_MALLOC_ASYNC: enqueue_work(model, step); break;
    case STEP_HOST_ACCESS: add_accesses(model, advance_host(model), step); break;
    case STEP_FREE_ASYNC: add_touch(model, TOUCH_RELEASE, step->written, enqueue(model, step), step); break;
    case STEP_FREE: add_free(model, step); break;
    case STEP_LAUNCH_GRAPH: add_graph_launch(model, step); break;
    default: break; // orders nothing
    }
}

static void build_model(Model *model, const Program *program)
{
    *model = (Model){program, .host = NO_NODE, .last_graph_launch = NO_NODE};
    for (int event = 0; event < EVENT_COUNT; event++)
        model->snapshots[event] = NO_NODE;
    for (int i = 0; i < program->count; i++)
        if (program->steps[i].queue.kind != QUEUE_CAPTURING)
            add_step(model, &program->steps[i]);
}

static bool covers(Span span, int byte)
{
    int offset = byte - span.start;
    return offset >= 0 && offset % span.stride == 0 && offset / span.stride < span.count;
}

static bool share_a_byte(Span a, Span b)
{
    for (int i = 0; i < a.count && a.buffer == b.buffer; i++)
        if (covers(b, a.start + i * a.stride))
            return true;
    return false;
}

static bool conflict(const Touch *a, const Touch *b)
{
    bool both_read = a->kind == TOUCH_READ && b->kind == TOUCH_READ;
    bool both_atomic = a->kind == TOUCH_ATOMIC && b->kind == TOUCH_ATOMIC && a->device == b->device;
    return a->node != b->node && !both_read && !both_atomic && share_a_byte(a->span, b->span);
}

// HAZARD_KIND_COUNT if the pair is safe. Edges lead from earlier nodes to later ones only.
static HazardKind classify(const Model *model, const Touch *earlier, const Touch *later)
{
    if (is_before(&model->promised, earlier->node, later->node) || !conflict(earlier, later))
        return HAZARD_KIND_COUNT;
    if (is_before(&model->likely, earlier->node, later->node))
        return HAZARD_UNPROMISED_WAIT;
    return later->kind == TOUCH_RELEASE ? HAZARD_USE_AFTER_FREE : HAZARD_RACE;
}

static Verdict judge(Model *model)
{
    close_transitively(&model->promised, model->node_count);
    close_transitively(&model->likely, model->node_count);
    Verdict verdict = {0};
    for (const Touch *b = model->touches; b < model->touches + model->touch_count; b++) {
        for (const Touch *a = model->touches; a < b; a++) {
            HazardKind kind = classify(model, a, b);
            if (kind == HAZARD_KIND_COUNT)
                continue;
            bool *is_hazard = &verdict.between[kind][MIN(a->step, b->step)][MAX(a->step, b->step)];
            verdict.counts[kind] += !*is_hazard;
            *is_hazard = true;
        }
    }
    return verdict;
}

int verdict_total(const Verdict *verdict)
{
    int total = 0;
    for (HazardKind kind = 0; kind < HAZARD_KIND_COUNT; kind++)
        total += verdict->counts[kind];
    return total;
}

Verdict oracle_judge(const Program *program)
{
    Model model;
    build_model(&model, program);
    return judge(&model);
}

Verdict oracle_judge_mended(const Program *program, const StepPairs *mended)
{
    Model model;
    build_model(&model, program);
    for (const Touch *b = model.touches; b < model.touches + model.touch_count; b++)
        for (const Touch *a = model.touches; a < b; a++)
            if (mended->has[a->step][b->step] && conflict(a, b))
                add_edge(&model, a->node, b->node, PROMISED);
    return judge(&model);
}
