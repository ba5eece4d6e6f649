// What a scenario's buffers hold, and which work touches them. Every size comes from the lab's table.
#include "judge/rubric/scheme.h"

#include "judge/rubric/scene.h"

size_t length_of(const Buffer *buffer)
{
    return buffer_length(buffer, this_case());
}

static size_t bytes_of(const Buffer *buffer)
{
    return length_of(buffer) * element_bytes(buffer->element);
}

const void *input_in(const Buffer *buffer)
{
    return noted(words_format(scene.words, INPUT_NOTE, buffer->name), bytes_of(buffer));
}

const void *result_in(const Buffer *buffer)
{
    return noted(buffer->name, bytes_of(buffer));
}

const void *reference_for(const Buffer *buffer)
{
    const Output *output = this_exercise()->outputs, *end = output + MOST_OUTPUTS;
    while (output < end && output->buffer != buffer)
        output++;
    if (output == end || output->reference == NULL || output->from[0] == NULL)
        rubric_internal_error("the table has no reference and input for %s", buffer->name);
    Operands x = {.at = this_case(), .n = length_of(output->from[0]), .out = test_memory(bytes_of(buffer))};
    for (size_t i = 0; i < MOST_INPUTS && output->from[i] != NULL; i++)
        x.in[i] = input_in(output->from[i]);
    for (size_t i = 0; i < SPARE_ARRAYS; i++)
        x.spare[i] = test_memory(bytes_of(output->from[0]));
    output->reference(x);
    return x.out;
}

Ops students_kernels(void)
{
    return ops_of_kind(students_work(), OP_KERNEL);
}

Ops students_copies(void)
{
    return ops_of_kind(students_work(), OP_COPY);
}

Ops writers_of(const Buffer *buffer)
{
    return ops_writing(students_work(), buffer->name);
}

Ops only(OpId op)
{
    OpId *id = test_memory(sizeof *id);
    *id = op;
    return (Ops){.ids = id, .count = 1};
}

Part all_of(const Buffer *buffer)
{
    Range range = scene_buffer(buffer->name);
    return chunk_of(buffer, 0, (range.end - range.start) / element_bytes(buffer->element));
}

Part chunk_of(const Buffer *buffer, size_t index, size_t count)
{
    return (Part){.buffer = buffer, .first = index * count, .count = count};
}

Ops fed_by(Ops ops, Part part)
{
    size_t each = element_bytes(part.buffer->element);
    return ops_fed_by(ops, part.buffer->name, part.first * each, part.count * each);
}

static bool touches(OpId op, Part part, bool writes)
{
    size_t each = element_bytes(part.buffer->element);
    RangeSet bytes = ops_footprint((Ops){.ids = &op, .count = 1}, part.buffer->name, writes);
    return ranges_touch(&bytes, (Range){.start = part.first * each, .end = (part.first + part.count) * each});
}

Ops reading(Ops ops, Part part)
{
    return FILTERED(ops, op, touches(op, part, false));
}

Ops writing(Ops ops, Part part)
{
    return FILTERED(ops, op, touches(op, part, true));
}
