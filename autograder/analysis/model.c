#include "analysis/model.h"

#include "base/pace.h"

enum {
    MULTIPROCESSORS = 132,
    RESIDENT_KERNELS = 128,
    WORK_QUEUES = 8,
    WHOLE_MULTIPROCESSOR = 1 << 20, // a block takes this, divided by how many of its kind fit
};

typedef enum { ENGINE_UP, ENGINE_DOWN, ENGINE_WITHIN, ENGINE_COUNT } Engine;

typedef struct {
    NodeId node;
    int priority;
    uint32_t share;
    uint64_t block_ns;
    uint64_t unplaced;
    uint64_t running;
    bool started;
} Grid;

typedef struct {
    GQueue grids; // with blocks still to place, the most urgent first
    uint32_t used[MULTIPROCESSORS];
    guint resident;
    uint64_t engine_free_ns[ENGINE_COUNT];
} Device;

// Something that ends: a node, or the blocks of a kernel that were placed together.
typedef struct {
    uint64_t time_ns;
    NodeId node;
    Grid *grid;
    uint8_t blocks[MULTIPROCESSORS];
} Ending;

typedef struct {
    guint unfinished; // predecessors
    GArray *successors;
    GQueue *queue; // for an operation
    const Record *cost;
} Task;

typedef struct {
    const Replay *replay;
    NodeId first;
    Task *tasks; // from `first`
    Interval *times;
    GHashTable *queues;
    Device devices[MAX_DEVICES];
    uint64_t callbacks_free_ns;
    GSequence *endings;
    uint64_t now_ns;
} Model;

static Task *task_of(const Model *model, NodeId node)
{
    return &model->tasks[node - model->first];
}

static OpId op_at(const Model *model, NodeId node)
{
    return graph_node(model->replay->order->graph, node)->op;
}

static const Record *stream_at(const Model *model, NodeId node)
{
    return trace_get(model->replay->trace, RECORD_STREAM,
                     replay_op(model->replay, op_at(model, node))->op.stream);
}

static gint compare_endings(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer context)
{
    const Ending *left = a, *right = b;
    if (left->time_ns != right->time_ns)
        return left->time_ns < right->time_ns ? -1 : 1;
    return (left->node > right->node) - (left->node < right->node);
}

static void add_ending(Model *model, Ending ending)
{
    Ending *copy = g_new(Ending, 1);
    *copy = ending;
    g_sequence_insert_sorted(model->endings, copy, compare_endings, NULL);
}

static void run_alone(Model *model, NodeId node, uint64_t *free_ns, uint64_t duration_ns)
{
    uint64_t start_ns = model->times[op_at(model, node)].start_ns = MAX(model->now_ns, *free_ns);
    add_ending(model, (Ending){ *free_ns = start_ns + duration_ns, node});
}

static bool is_on_host(const Model *model, const Access *access)
{
    const Record *buffer = replay_buffer(model->replay, access->bytes.items[0].start, access->node);
    return buffer == NULL || buffer->buffer.kind >= MEMORY_PINNED;
}

static void start_transfer(Model *model, NodeId node, Device *device)
{
    Engine engine = ENGINE_WITHIN;
    uint64_t bytes = 0;
    guint count;
    const Access *accesses = replay_accesses(model->replay, node, &count);
    for (guint i = 0; i < count; i++) {
        bytes = ranges_bytes(&accesses[i].bytes);
        if (is_on_host(model, &accesses[i]))
            engine = accesses[i].mode == ACCESS_READ ? ENGINE_UP : ENGINE_DOWN;
    }
    if (count == 1 &&
        replay_op(model->replay, op_at(model, node))->op.kind == OP_COPY) // its source was staged
        engine = ENGINE_UP;
    run_alone(model, node, &device->engine_free_ns[engine], pace_transfer_ns(bytes, engine != ENGINE_WITHIN));
}

static gint compare_urgency(gconstpointer waiting, gconstpointer arriving, G_GNUC_UNUSED gpointer context)
{
    return ((const Grid *)waiting)->priority <= ((const Grid *)arriving)->priority ? -1 : 1;
}

static void start_op(Model *model, NodeId node)
{
    const Record *stream = stream_at(model, node), *cost = task_of(model, node)->cost;
    Device *device = &model->devices[stream->stream.device];
    OpKind kind = replay_op(model->replay, op_at(model, node))->op.kind;
    if (kind == OP_KERNEL && cost != NULL) {
        Grid *grid = g_new(Grid, 1);
        *grid =
            (Grid){node, stream->stream.priority, WHOLE_MULTIPROCESSOR / cost->cost.blocks_per_multiprocessor,
                   PACE_START_UP_NS + cost->cost.block_ns, cost->cost.blocks};
        g_queue_insert_sorted(&device->grids, grid, compare_urgency, NULL);
    } else if (kind == OP_COPY || kind == OP_MEMSET) {
        start_transfer(model, node, device);
    } else if (kind == OP_CALLBACK) {
        run_alone(model, node, &model->callbacks_free_ns, PACE_START_UP_NS);
    } else {
        run_alone(model, node, &(uint64_t){0}, 0);
    }
}

// Spreads blocks over the multiprocessors, one each in turn, while any has room.
static uint64_t place_wave(Device *device, const Grid *grid, Ending *wave)
{
    uint64_t placed = 0;
    for (uint64_t before = UINT64_MAX; placed != before;) {
        before = placed;
        for (int unit = 0; unit < MULTIPROCESSORS && placed < grid->unplaced; unit++) {
            if (device->used[unit] + grid->share <= WHOLE_MULTIPROCESSOR) {
                device->used[unit] += grid->share;
                wave->blocks[unit]++;
                placed++;
            }
        }
    }
    return placed;
}

// A kernel gets its turn only when all blocks of those before it are placed.
static void place_blocks(Model *model, Device *device)
{
    for (Grid *grid; (grid = g_queue_peek_head(&device->grids)) != NULL; g_queue_pop_head(&device->grids)) {
        Ending wave = {model->now_ns + grid->block_ns, grid->node, grid};
        uint64_t placed =
            grid->started || device->resident < RESIDENT_KERNELS ? place_wave(device, grid, &wave) : 0;
        if (placed == 0)
            return;
        if (!grid->started)
            model->times[op_at(model, grid->node)].start_ns = model->now_ns;
        device->resident += !grid->started;
        grid->started = true;
        grid->unplaced -= placed;
        grid->running += placed;
        add_ending(model, wave);
        if (grid->unplaced > 0)
            return;
    }
}

// An operation that is ready still waits behind one in its queue that is not.
static void make_ready(Model *model, NodeId node)
{
    GQueue *queue = task_of(model, node)->queue;
    if (queue == NULL) {
        bool submits = op_at(model, node) != 0 && replay_op_of(model->replay, node) == 0;
        add_ending(model, (Ending){model->now_ns + (submits ? PACE_SUBMIT_NS : 0), node});
    }
    while (queue != NULL && !g_queue_is_empty(queue) &&
           task_of(model, GPOINTER_TO_UINT(g_queue_peek_head(queue)))->unfinished == 0)
        start_op(model, GPOINTER_TO_UINT(g_queue_pop_head(queue)));
}

static void finish_node(Model *model, NodeId node)
{
    const Task *task = task_of(model, node);
    if (task->queue != NULL)
        model->times[op_at(model, node)].end_ns = model->now_ns;
    for (guint i = 0; i < task->successors->len; i++) {
        NodeId next = g_array_index(task->successors, NodeId, i);
        if (--task_of(model, next)->unfinished == 0)
            make_ready(model, next);
    }
}

static void finish_wave(Model *model, const Ending *wave)
{
    Grid *grid = wave->grid;
    Device *device = &model->devices[stream_at(model, grid->node)->stream.device];
    for (int unit = 0; unit < MULTIPROCESSORS; unit++) {
        device->used[unit] -= wave->blocks[unit] * grid->share;
        grid->running -= wave->blocks[unit];
    }
    if (grid->unplaced + grid->running == 0) {
        device->resident--;
        finish_node(model, grid->node);
        g_free(grid);
    }
}

// Streams take the queues in turn, as they are made. Each device and priority has its own, and a graph needs
// none.
static GQueue *queue_for(Model *model, NodeId node)
{
    const Record *op = replay_op(model->replay, op_at(model, node)), *stream = stream_at(model, node);
    gsize ordinal = 0;
    for (StreamId id = 1; id < op->op.stream; id++) {
        const Record *other = trace_get(model->replay->trace, RECORD_STREAM, id);
        ordinal += other->stream.device == stream->stream.device &&
                   other->stream.priority == stream->stream.priority;
    }
    gsize key =
        op->op.graph_launch != 0
            ? (gsize)node << 32
            : ((gsize)(uint8_t)stream->stream.priority * MAX_DEVICES + stream->stream.device) * WORK_QUEUES +
                  ordinal % WORK_QUEUES;
    if (!g_hash_table_contains(model->queues, GSIZE_TO_POINTER(key)))
        g_hash_table_insert(model->queues, GSIZE_TO_POINTER(key), g_queue_new());
    return g_hash_table_lookup(model->queues, GSIZE_TO_POINTER(key));
}

static void link_tasks(Model *model, NodeId end)
{
    const Graph *graph = model->replay->order->graph;
    for (NodeId node = model->first; node < end; node++)
        task_of(model, node)->successors = g_array_new(FALSE, FALSE, sizeof(NodeId));
    for (NodeId node = model->first; node < end; node++) {
        FOR_EACH_EDGE_INTO (edge, graph, node) {
            if (edge->strength <= STRENGTH_LIKELY && edge->from >= model->first && edge->from < end) {
                g_array_append_val(task_of(model, edge->from)->successors, node);
                task_of(model, node)->unfinished++;
            }
        }
        if (graph_node(graph, node)->kind == NODE_OP)
            g_queue_push_tail(task_of(model, node)->queue = queue_for(model, node), GUINT_TO_POINTER(node));
    }
    FOR_EACH_STEP (step, model->replay, RECORD_COST) {
        NodeId node = order_op(model->replay->order, step->record->cost.op)->start;
        if (node >= model->first && node < end)
            task_of(model, node)->cost = step->record;
    }
}

Interval *model_times(const Replay *replay, const Scenario *scenario)
{
    NodeId end = MIN(scenario->end, graph_last_node(replay->order->graph) + 1);
    Model model = {replay,
                   scenario->first,
                   g_new0(Task, end - scenario->first),
                   g_new0(Interval, replay->steps[RECORD_OP]->len + 1),
                   g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_queue_free),
                   .endings = g_sequence_new(g_free)};
    link_tasks(&model, end);
    for (NodeId node = model.first; node < end; node++)
        if (task_of(&model, node)->unfinished == 0)
            make_ready(&model, node);
    while (!g_sequence_is_empty(model.endings)) {
        Ending ending = *(Ending *)g_sequence_get(g_sequence_get_begin_iter(model.endings));
        g_sequence_remove(g_sequence_get_begin_iter(model.endings));
        model.now_ns = ending.time_ns;
        if (ending.grid != NULL)
            finish_wave(&model, &ending);
        else
            finish_node(&model, ending.node);
        for (int device = 0; device < MAX_DEVICES; device++)
            place_blocks(&model, &model.devices[device]);
    }
    for (NodeId node = model.first; node < end; node++)
        g_array_unref(task_of(&model, node)->successors);
    g_free(model.tasks);
    g_hash_table_unref(model.queues);
    g_sequence_free(model.endings);
    return model.times;
}
