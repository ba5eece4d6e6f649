#include "runtime/runner/cases.h"

#include "base/text.h"
#include "runtime/runner/lab.h"
#include "runtime/state/stop.h"

// Those of the current scenario.
static const Case *current_case;
static GHashTable *addresses; // by Buffer
static GPtrArray *notes;      // the memory of the buffers that are only notes

size_t scenario_bytes(const Buffer *buffer)
{
    if (current_case == NULL)
        stop_program(STOP_LIMIT, 0, "internal error: the lab uses %s outside a case", buffer->name);
    return buffer_length(buffer, current_case) * element_bytes(buffer->element);
}

static void *allocate(const Buffer *buffer)
{
    size_t bytes = scenario_bytes(buffer);
    switch (buffer->place) {
    case PLACE_DEVICE: return scenario_device(buffer->name, bytes);
    case PLACE_PINNED: return scenario_pinned(buffer->name, bytes);
    case PLACE_PAGEABLE: return scenario_pageable(buffer->name, bytes);
    default: g_ptr_array_add(notes, g_malloc0(bytes)); return notes->pdata[notes->len - 1];
    }
}

static void draw_input(const Buffer *buffer, void *values)
{
    Random random = buffer->random;
    if (buffer->place == PLACE_DEVICE)
        stop_program(STOP_LIMIT, 0, "internal error: the lab's input %s is not on the host", buffer->name);
    for (size_t i = 0, length = buffer_length(buffer, current_case); i < length; i++) {
        if (buffer->element == ELEMENT_INT)
            ((int *)values)[i] = scenario_random(random.low, random.high);
        else if (random.divisor != 0)
            ((float *)values)[i] = (float)scenario_random(random.low, random.high) / random.divisor;
        else
            ((float *)values)[i] = lab_random_float(random.low, random.high);
    }
    g_autofree char *note = g_strdup_printf(INPUT_NOTE, buffer->name);
    scenario_note(note, values, scenario_bytes(buffer));
}

void *scenario_buffer(const Buffer *buffer)
{
    void *address = g_hash_table_lookup(addresses, buffer);
    if (address != NULL)
        return address;
    address = allocate(buffer);
    g_hash_table_insert(addresses, (gpointer)buffer, address);
    if (buffer->random.low < buffer->random.high)
        draw_input(buffer, address);
    return address;
}

void *scenario_upload(const Buffer *to, const Buffer *from, cudaStream_t stream)
{
    void *on_device = scenario_buffer(to);
    if (scenario_bytes(to) != scenario_bytes(from))
        stop_program(STOP_LIMIT, 0, "internal error: the lab's %s and %s differ in size", to->name,
                     from->name);
    cudaMemcpyAsync(on_device, scenario_buffer(from), scenario_bytes(from), cudaMemcpyHostToDevice, stream);
    return on_device;
}

void *scenario_clear(const Buffer *buffer, cudaStream_t stream)
{
    void *on_device = scenario_buffer(buffer);
    cudaMemsetAsync(on_device, 0, scenario_bytes(buffer), stream);
    return on_device;
}

// A result from a buffer that the student's function never saw would cost them its points.
static const void *made_already(const Buffer *buffer, bool on_device)
{
    const void *address = g_hash_table_lookup(addresses, buffer);
    if (address == NULL || on_device != (buffer->place == PLACE_DEVICE))
        stop_program(STOP_LIMIT, 0, "internal error: the lab's scenario has made no %s on the %s",
                     buffer->name, on_device ? "device" : "host");
    return address;
}

void scenario_collect(const Buffer *buffer)
{
    const void *address = made_already(buffer, false);
    if (buffer->place == PLACE_NOTE)
        scenario_note(buffer->name, address, scenario_bytes(buffer));
    else
        scenario_read(buffer->name, address, scenario_bytes(buffer));
}

void scenario_fetch(const Buffer *buffer, cudaStream_t stream)
{
    scenario_download(buffer->name, made_already(buffer, true), scenario_bytes(buffer), stream);
}

cudaStream_t scenario_non_blocking(const char *name, ...)
{
    g_autofree char *text = TEXT_FORMAT(name);
    return scenario_stream(text, cudaStreamNonBlocking);
}

static void run_predictions(const LabScenario *scenario)
{
    int predict(int snippet);
    SCENARIO_ASK(predict, scenario->snippets);
    for (int snippet = 1; snippet <= scenario->snippets; snippet++) {
        scenario_begin_reference("snippet %d", snippet);
        scenario->run_snippet(snippet);
        scenario_end();
    }
}

static void run_case(const LabScenario *scenario, size_t index)
{
    g_autofree char *note = g_strdup_printf(CASE_NOTE, scenario->exercise->title);
    current_case = case_at(scenario->exercise->cases, index);
    scenario->run(current_case);
    scenario_note(note, &index, sizeof index);
    scenario_end();
    current_case = NULL;
    g_hash_table_remove_all(addresses);
    g_ptr_array_set_size(notes, 0);
}

void cases_run(const LabScenario *scenario)
{
    if (addresses == NULL) {
        addresses = g_hash_table_new(NULL, NULL);
        notes = g_ptr_array_new_with_free_func(g_free);
    }
    if (scenario->exercise == NULL)
        run_predictions(scenario);
    for (size_t i = 0; scenario->exercise != NULL && i < scenario->exercise->cases.count; i++)
        run_case(scenario, i);
}
