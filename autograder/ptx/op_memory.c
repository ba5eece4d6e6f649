// Loads, stores and asynchronous copies.
//
// Neighbouring threads usually access one allocation, often side by side. Such a run of threads is
// checked once and moved in one loop. Any other run is split, down to single threads if need be.
#include "ptx/memory.h"

// One ld or st.
typedef struct {
    Block *block;
    const Mode *mode;
    Access access;
    const uint64_t *addresses;     // by thread, without the offset
    uint64_t *values[MAX_RESULTS]; // by element of the vector, then by thread
    uint32_t element_count;
    uint32_t element_bytes;
    uint64_t bytes; // for each thread
} Transfer;

INLINE uint64_t loaded_value(const Mode *mode, const uint8_t *bytes, size_t size)
{
    return extend(read_value(bytes, size), mode->sign) & mode->result_mask;
}

// Thread i's value is at `offsets[i]`, or without them right after the one before.
INLINE void move_sized(const Transfer *transfer, uint64_t *values, uint8_t *bytes, const uint64_t *offsets,
                       size_t count, size_t size)
{
    const Mode mode = *transfer->mode;
    if (transfer->access == ACCESS_READ) {
        INDEPENDENT_LANES
        for (size_t i = 0; i < count; i++)
            values[i] = loaded_value(&mode, bytes + (offsets != NULL ? offsets[i] : i * size), size);
    } else {
        for (size_t i = 0; i < count; i++)
            write_value(bytes + (offsets != NULL ? offsets[i] : i * size), size, values[i]);
    }
}

// The switch gives each size a loop of its own.
INLINE void move(const Transfer *transfer, uint64_t *values, uint8_t *bytes, const uint64_t *offsets,
                 size_t count)
{
    switch (transfer->element_bytes) {
    case 1: move_sized(transfer, values, bytes, offsets, count, 1); break;
    case 2: move_sized(transfer, values, bytes, offsets, count, 2); break;
    case 4: move_sized(transfer, values, bytes, offsets, count, 4); break;
    default: move_sized(transfer, values, bytes, offsets, count, 8);
    }
}

// The bytes of `count` values side by side, or NULL if they take more care than that.
INLINE uint8_t *locate_row(Block *block, const Mode *mode, Access access, uint64_t address, uint64_t size,
                           size_t count)
{
    uint64_t start = address + mode->offset;
    Span span = ptx_locate(block, mode->space, start, count * size, access);
    if (span.bytes == NULL || span.space == SPACE_LOCAL || (start & (size - 1)) != 0)
        return NULL;
    if (span.space != SPACE_GLOBAL)
        return span.bytes;
    note_access(block, access, start, start + count * size);
    for (size_t i = 0; i < count * size; i += CACHE_LINE) // the next block probably wants the next row
        __builtin_prefetch(span.bytes + count * size + i);
    return span.bytes;
}

// Threads `first` and on, where each accesses the value after the last one's.
INLINE bool move_contiguous(const Transfer *transfer, uint32_t first, size_t count)
{
    const uint64_t *addresses = transfer->addresses + first;
    uint64_t size = transfer->bytes, mismatch = 0, expected = addresses[0];
    if (transfer->element_count > 1 || addresses[count - 1] != addresses[0] + (count - 1) * size)
        return false;
    for (size_t i = 0; i < count; i++, expected += size)
        mismatch |= addresses[i] ^ expected;
    uint8_t *bytes = mismatch == 0 ? locate_row(transfer->block, transfer->mode, transfer->access,
                                                addresses[0], size, count)
                                   : NULL;
    if (bytes != NULL)
        move(transfer, transfer->values[0] + first, bytes, NULL, count);
    return bytes != NULL;
}

INLINE void note_scattered(const Transfer *transfer, uint64_t low, const uint64_t *offsets, size_t count)
{
    uint64_t size = transfer->bytes, start = 0, end = 0;
    for (size_t i = 0; i < count; i++) {
        if (offsets[i] < start || offsets[i] > end) {
            if (end > start)
                note_access(transfer->block, transfer->access, low + start, low + end);
            start = end = offsets[i];
        }
        end = MAX(end, offsets[i] + size);
    }
    note_access(transfer->block, transfer->access, low + start, low + end);
}

// Threads `first` and on, where all stay inside one allocation.
INLINE bool move_scattered(const Transfer *transfer, uint32_t first, size_t count)
{
    const uint64_t *addresses = transfer->addresses + first;
    uint64_t low = UINT64_MAX, high = 0, all_bits = 0, offset = transfer->mode->offset;
    for (size_t i = 0; i < count; i++) {
        uint64_t address = addresses[i] + offset;
        low = MIN(low, address);
        high = MAX(high, address);
        all_bits |= address;
    }
    if ((all_bits & (transfer->bytes - 1)) != 0 || high - low > INT64_MAX)
        return false;
    Span span = ptx_locate(transfer->block, transfer->mode->space, low, high - low + transfer->bytes,
                           transfer->access);
    if (span.bytes == NULL)
        return false;
    uint64_t offsets[MAX_THREADS], own = first * span.thread_stride;
    for (size_t i = 0; i < count; i++, own += span.thread_stride)
        offsets[i] = addresses[i] + offset - low + own;
    if (span.space == SPACE_GLOBAL)
        note_scattered(transfer, low, offsets, count);
    for (size_t k = 0; k < transfer->element_count; k++)
        move(transfer, transfer->values[k] + first, span.bytes + k * transfer->element_bytes, offsets, count);
    return true;
}

VECTOR_CLONES static bool move_run(const Transfer *transfer, uint32_t first, size_t count)
{
    return move_contiguous(transfer, first, count) || move_scattered(transfer, first, count);
}

static void move_one(const Transfer *transfer, uint32_t thread)
{
    const Mode *mode = transfer->mode;
    uint64_t address = transfer->addresses[thread] + mode->offset;
    uint8_t *bytes =
        ptx_access(transfer->block, thread, mode->space, address, transfer->bytes, transfer->access);
    for (size_t k = 0, size = transfer->element_bytes; k < transfer->element_count; k++) {
        if (transfer->access == ACCESS_READ)
            transfer->values[k][thread] = bytes != NULL ? loaded_value(mode, bytes + k * size, size) : 0;
        else if (bytes != NULL)
            write_value(bytes + k * size, size, transfer->values[k][thread]);
    }
}

static void move_all(const Transfer *transfer)
{
    const Threads *active = transfer->block->active;
    for (uint32_t first = threads_from(active, 0); first < MAX_THREADS && !has_stopped(transfer->block);) {
        uint32_t end = threads_run_end(active, first);
        if (end - first == 1 || !move_run(transfer, first, end - first))
            for (uint32_t thread = first; thread < end; thread++)
                move_one(transfer, thread);
        first = threads_from(active, end);
    }
}

// The register that element `k` of the vector is loaded into or stored from.
INLINE uint64_t *value_lanes(const Block *block, const Instruction *in, Access access, uint32_t k)
{
    return access == ACCESS_READ ? ptx_result_lanes(block, in->results[k])
                                 : (uint64_t *)ptx_source_lanes(block, in->sources[k + 1]);
}

// The general case.
NOINLINE static void move_lanes(Block *block, const Instruction *in, Access access)
{
    Transfer transfer = {.block = block, .mode = &in->mode, .access = access};
    transfer.element_count = access == ACCESS_READ ? in->result_count : in->source_count - 1;
    transfer.element_bytes = in->mode.bits / 8;
    transfer.bytes = transfer.element_count * transfer.element_bytes;
    transfer.addresses = ptx_source_lanes(block, in->sources[0]);
    for (uint32_t k = 0; k < transfer.element_count; k++)
        transfer.values[k] = value_lanes(block, in, access, k);
    move_all(&transfer);
}

// All threads read the same bytes: a kernel argument, say.
NOINLINE static bool load_uniform(Block *block, const Instruction *in)
{
    uint64_t size = in->mode.bits / 8;
    const uint8_t *bytes =
        locate_row(block, &in->mode, ACCESS_READ, source(block, 0, 0), size * in->result_count, 1);
    for (size_t k = 0; bytes != NULL && k < in->result_count; k++)
        ptx_set_result(block, in->results[k], loaded_value(&in->mode, bytes + k * size, size));
    return bytes != NULL;
}

// The address register's formula says that the threads access one row of values.
VECTOR_CLONES static bool move_row(Block *block, const Instruction *in, Access access)
{
    const Register *base = &block->registers[in->sources[0]];
    Transfer transfer = {.mode = &in->mode, .access = access, .element_bytes = in->mode.bits / 8};
    if (!is_linear(base) || base->step != (int32_t)transfer.element_bytes ||
        in->result_count + in->source_count > 2)
        return false;
    uint32_t first = first_active(block), end = threads_run_end(block->active, first);
    if (threads_from(block->active, end) != MAX_THREADS)
        return false;
    uint8_t *bytes =
        locate_row(block, &in->mode, access, value_of(base, first), transfer.element_bytes, end - first);
    if (bytes == NULL)
        return false;
    move(&transfer, value_lanes(block, in, access, 0) + first, bytes, NULL, end - first);
    return true;
}

// ld{.order}{.space}{.hint}{.v2|.v4}.type d, [a];
static void load(Block *block, const Instruction *in)
{
    block->polled |= (in->mode.modifiers & MOD_ORDERED) != 0;
    bool uniform = is_uniform(&block->registers[in->sources[0]]);
    if (!(uniform ? load_uniform(block, in) : move_row(block, in, ACCESS_READ)))
        move_lanes(block, in, ACCESS_READ);
}

// st{.order}{.space}{.hint}{.v2|.v4}.type [a], b;
static void store(Block *block, const Instruction *in)
{
    block->grid->changes += in->mode.space != SPACE_LOCAL;
    if (!move_row(block, in, ACCESS_WRITE))
        move_lanes(block, in, ACCESS_WRITE);
}

// cp.async.shared.global [to], [from], size{, source_size};   Zeros make up the size. It is done at once.
static void copy_async(Block *block, const Instruction *in)
{
    block->grid->changes++;
    for (EACH_THREAD(thread, block->active)) {
        uint64_t size = source(block, 2, thread), from = source(block, 1, thread) + in->second_offset;
        uint64_t wanted = in->source_count > 3 ? source(block, 3, thread) : size;
        uint8_t *to = ptx_access(block, thread, SPACE_SHARED, source(block, 0, thread) + in->mode.offset,
                                 size, ACCESS_WRITE);
        for (uint64_t i = 0; to != NULL && i < size; i++) {
            const uint8_t *byte =
                i < wanted ? ptx_access(block, thread, SPACE_GLOBAL, from + i, 1, ACCESS_READ) : NULL;
            to[i] = byte != NULL ? *byte : 0;
        }
    }
}

// Every access here takes effect at once and in order, which leaves these nothing to do.
static void already_done(G_GNUC_UNUSED Block *block, G_GNUC_UNUSED const Instruction *in)
{
}

enum { STORABLE = WORDS | BYTES | T(B8) };

const Opcode ptx_memory_opcodes[] = {
    {"ld", "Da", STORABLE, MOD_MEMORY | MOD_CONSTANT | MOD_VECTOR, .execute = load},
    {"ldu", "Da", STORABLE, MOD_SPACE | MOD_VECTOR, .execute = load},
    {"st", "aV", STORABLE, MOD_MEMORY | MOD_VECTOR, .execute = store},
    {"cp.async", "aau?u", 0, MOD_SPACE | MOD_HINT, .execute = copy_async},
    {"cp.async.commit_group", "", 0, 0, .execute = already_done},
    {"cp.async.wait_group", "u", 0, 0, .execute = already_done},
    {"cp.async.wait_all", "", 0, 0, .execute = already_done},
    {"membar", "", 0, MOD_SCOPE | MOD_SYSTEM, .execute = already_done},
    {"fence", "", 0, MOD_ORDERED | MOD_SCOPE | MOD_SYSTEM, .execute = already_done},
    {"griddepcontrol.wait", "", 0, 0, .execute = already_done},
    {"griddepcontrol.launch_dependents", "", 0, 0, .execute = already_done},
    {"prefetch", "a", 0, MOD_SPACE | MOD_HINT, .execute = already_done},
    {0},
};
