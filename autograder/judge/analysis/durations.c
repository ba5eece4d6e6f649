#include "judge/analysis/durations.h"

#include "base/pace.h"

enum { MAX_WAVES = 64 };

Transfer transfer_at(const Replay *replay, NodeId node)
{
    Transfer transfer = {DIRECTION_WITHIN};
    guint count, on_host = 0;
    const Record *on_device = NULL;
    const Access *accesses = replay_accesses(replay, node, &count);
    for (guint i = 0; i < count && accesses[i].bytes.count > 0; i++) {
        const Record *buffer = replay_buffer(replay, accesses[i].bytes.items[0].start, node);
        transfer.bytes = ranges_bytes(&accesses[i].bytes);
        transfer.is_pageable |= buffer == NULL || buffer->buffer.kind == MEMORY_HEAP;
        if (buffer == NULL || buffer->buffer.kind >= MEMORY_PINNED) {
            transfer.direction = ++on_host == 2                    ? DIRECTION_WITHIN
                                 : accesses[i].mode == ACCESS_READ ? DIRECTION_UP
                                                                   : DIRECTION_DOWN;
        } else {
            transfer.joins_devices = on_device != NULL && on_device->buffer.device != buffer->buffer.device;
            on_device = buffer;
        }
    }
    bool was_staged = count == 1 && replay_op_at(replay, node)->op.kind == OP_COPY;
    return was_staged ? (Transfer){DIRECTION_UP, transfer.bytes, true} : transfer;
}

// No link between two cards has been measured, so a copy between them is given the bus's pace.
uint64_t transfer_ns(Transfer transfer, bool other_way_is_busy)
{
    if (transfer.is_pageable || other_way_is_busy)
        return PACE_BUS_LATENCY_NS + (uint64_t)((double)transfer.bytes /
                                                (transfer.is_pageable ? PACE_PAGEABLE : PACE_BUS_BOTH_WAYS));
    return pace_transfer_ns(transfer.bytes, transfer.direction != DIRECTION_WITHIN || transfer.joins_devices);
}

// A wave takes as long as its slowest block, plus the time that memory needs for its share of the footprint.
KernelPace kernel_pace(const Replay *replay, NodeId kernel, const Record *cost)
{
    guint count;
    const Access *accesses = replay_accesses(replay, kernel, &count);
    double bytes = 0;
    for (guint i = 0; i < count; i++)
        bytes += (double)ranges_bytes(&accesses[i].bytes);
    uint64_t in_a_wave = (uint64_t)cost->cost.blocks_per_multiprocessor * MULTIPROCESSORS;
    double waves = MAX((double)cost->cost.blocks / (double)in_a_wave, 1);
    double wave_ns = (double)cost->cost.block_ns + MAX(bytes / waves / PACE_KERNEL_MEMORY, PACE_WAVE_NS);
    bool is_in_graph = replay_op(replay, cost->cost.op)->op.graph_launch != 0;
    return (KernelPace){MIN(cost->cost.blocks, MAX_WAVES * in_a_wave),
                        (uint64_t)MIN(wave_ns * MAX(waves / MAX_WAVES, 1), 1e15),
                        is_in_graph ? 0 : PACE_START_UP_NS - PACE_WAVE_NS};
}

uint64_t marker_ns(const Replay *replay, OpId op)
{
    bool starts_graph =
        op < trace_count(replay->trace, RECORD_OP) && replay_op(replay, op + 1)->op.graph_launch == op;
    return starts_graph ? PACE_GRAPH_NS : 0;
}

static uint64_t submission_ns(const Record *op)
{
    if (op->op.graph_launch != 0) // a graph is submitted as a whole
        return 0;
    switch (op->op.kind) {
    case OP_STAGE: return 0;
    case OP_RECORD_EVENT:
    case OP_WAIT_EVENT: return PACE_EVENT_CALL_NS;
    case OP_ALLOCATE:
    case OP_FREE: return PACE_POOL_CALL_NS;
    default: return PACE_SUBMIT_NS;
    }
}

uint64_t host_ns(const Replay *replay, NodeId node)
{
    const Record *record = replay->records->pdata[node];
    if (graph_node(replay->order->graph, node)->kind != NODE_CALL)
        return 0;
    switch (record->kind) {
    case RECORD_OP: return submission_ns(record);
    case RECORD_BUFFER: return record->buffer.kind == MEMORY_DEVICE ? PACE_ALLOCATE_NS : 0;
    case RECORD_WAIT: return PACE_WAKE_NS;
    default: return 0;
    }
}
