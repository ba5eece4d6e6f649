// What a lab's table.h is written with: the cases that each exercise runs at, its buffers, and the reference
// that says what its outputs must hold.
//
// The scenarios make their buffers from the table, and the suite reads the same table in its own process. So
// no name or size passes between the two, and a mistyped buffer does not compile.
#pragma once

#include <stddef.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

// The parameters of one scenario. Each lab defines this struct, and its first member is `int n`.
typedef struct Case Case;

typedef enum {
    PLACE_DEVICE,
    PLACE_PINNED,
    PLACE_PAGEABLE,
    PLACE_NOTE, // no memory of the student's: a scalar argument, a returned value, or a second reading
} BufferPlace;

typedef enum { ELEMENT_FLOAT, ELEMENT_INT } Element;

// Numbers in [low, high). With a divisor, a float is a whole number from that range, divided by it.
typedef struct {
    int low, high, divisor;
} Random;

typedef struct {
    const char *name; // in reports: use the one that the student's function has for it
    BufferPlace place;
    Element element;
    Random random; // for an input, which must be on the host; all bytes of any other buffer are 0xFF
    // In elements: `count`, or else what `length` returns, or else the case's n.
    size_t count;
    size_t (*length)(const Case *at);
} Buffer;

enum { MOST_INPUTS = 3, MOST_OUTPUTS = 4, MOST_STEPS = 8, SPARE_ARRAYS = 3 };

// What a reference works on. Each array has the length that the table gives it.
typedef struct {
    const Case *at;
    const void *in[MOST_INPUTS];
    size_t n;                  // the length of in[0]
    void *out;                 // zeroed
    void *spare[SPARE_ARRAYS]; // zeroed, and each as large as in[0]
} Operands;

typedef struct {
    const Buffer *buffer;
    void (*reference)(Operands x);   // fills x.out; only the suite calls it
    const Buffer *from[MOST_INPUTS]; // kernels must carry the first to the output
} Output;

typedef struct {
    const Case *items;
    size_t count, item_bytes;
} Cases;

#define CASES(array)                                                                                         \
    {                                                                                                        \
        array, COUNT(array), sizeof(array)[0]                                                                \
    }

typedef struct {
    const char *title;
    Cases cases; // the first is the one that most reports will show
    Output outputs[MOST_OUTPUTS];
    const Buffer *steps[MOST_STEPS]; // the buffers that the student's work must write on the way
} Exercise;

// The notes that hold the index of a scenario's case, by the exercise's title, and an input, by its name.
#define CASE_NOTE "the case of \"%s\""
#define INPUT_NOTE "the input %s"

static inline const Case *case_at(Cases cases, size_t index)
{
    return (const Case *)((const char *)cases.items + index * cases.item_bytes);
}

static inline size_t case_n(const Case *at)
{
    return *(const int *)at;
}

static inline size_t buffer_length(const Buffer *buffer, const Case *at)
{
    if (buffer->count != 0)
        return buffer->count;
    return buffer->length != NULL ? buffer->length(at) : case_n(at);
}

static inline size_t element_bytes(Element element)
{
    return element == ELEMENT_INT ? sizeof(int) : sizeof(float);
}
