// Makes the conformance samples out of instructions.txt, which explains its notation, and programs.cu.
#include "tests/ptx_samples.h"

#include <check.h>

enum { THREADS = 2048, BLOCK = 256, APPROXIMATE_THREADS = 64, INPUT_COUNT = 4 };
enum { PROGRAM_WORDS = 2048, MATH_WORDS = 512, PROGRAM_SHARED_BYTES = 1024 };

static const char operand_letters[] = "abcfdet"; // the inputs, the results, the temporary
enum { FIRST_RESULT = INPUT_COUNT, TEMPORARY = FIRST_RESULT + 2, OPERAND_COUNT, MEMORY_PLANE = 2 };

static void clear_sample(void *data)
{
    Sample *sample = data;
    g_free(sample->description);
    g_free((char *)sample->launch.kernel);
    g_free(sample->launch.in);
}

static void free_family(void *data)
{
    Family *family = data;
    g_free(family->title);
    g_free(family->ptx);
    g_array_unref(family->samples);
    g_free(family);
}

static Family *add_family(GPtrArray *families, const char *title)
{
    Family *family = g_new0(Family, 1);
    family->title = g_strdup(title);
    family->samples = g_array_new(FALSE, FALSE, sizeof(Sample));
    g_array_set_clear_func(family->samples, clear_sample);
    g_ptr_array_add(families, family);
    return family;
}

// Every line that the alternatives in `pattern` stand for, each once.
static GPtrArray *expand(const char *pattern)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(lines, g_strdup(pattern));
    for (guint i = 0; i < lines->len;) {
        const char *line = lines->pdata[i], *close = strchr(line, ')');
        if (close == NULL) {
            i++;
            continue;
        }
        const char *open = g_strrstr_len(line, close - line, "(");
        g_autofree char *inside = g_strndup(open + 1, close - open - 1);
        g_auto(GStrv) choices = g_strsplit(inside, "|", -1);
        for (char **choice = choices; *choice != NULL; choice++) {
            char *chosen = g_strdup_printf("%.*s%s%s", (int)(open - line), line, *choice, close + 1);
            if (g_ptr_array_find_with_equal_func(lines, chosen, g_str_equal, NULL))
                g_free(chosen);
            else
                g_ptr_array_add(lines, chosen);
        }
        g_ptr_array_remove_index(lines, i);
    }
    return lines;
}

// A kernel's body, taken apart.
typedef struct {
    GString *text;                    // without the operands' types
    const char *kinds[OPERAND_COUNT]; // NULL for an operand that it does not use
    Type memory_type;                 // TYPE_NONE unless it uses %m or %s
} Body;

// The first and the last type in the mnemonic that `statement` starts with.
static void find_types(const char *statement, Type types[2])
{
    types[0] = types[1] = TYPE_NONE;
    for (const char *c = statement + strspn(statement, " "); *c != ' ' && *c != '\0'; c++) {
        Type type = *c == '.' ? ptx_type_named(c + 1, strcspn(c + 1, ". ")) : TYPE_NONE;
        if (type != TYPE_NONE) {
            types[0] = types[0] != TYPE_NONE ? types[0] : type;
            types[1] = type;
        }
    }
}

static void read_statement(Body *body, const char *statement)
{
    Type types[2];
    find_types(statement, types);
    for (const char *c = statement; *c != '\0'; c++) {
        g_string_append_c(body->text, *c);
        if (c == statement || c[-1] != '%' || g_ascii_isalnum(c[1]))
            continue;
        if ((*c == 'm' || *c == 's') && body->memory_type == TYPE_NONE)
            body->memory_type = types[0] != TYPE_NONE ? types[0] : TYPE_U64;
        if (strchr(operand_letters, *c) == NULL)
            continue;
        size_t operand = strchr(operand_letters, *c) - operand_letters;
        const char *kind = ptx_types[types[operand < INPUT_COUNT]].name;
        if (c[1] == ':') {
            g_autofree char *named = g_strndup(c + 2, strcspn(c + 2, ",|} "));
            kind = g_intern_string(named);
            c += 1 + strlen(kind);
        }
        if (body->kinds[operand] == NULL)
            body->kinds[operand] = kind;
    }
    g_string_append(body->text, ";\n");
}

static Type type_of(const char *kind)
{
    Type type = ptx_type_named(kind, strlen(kind));
    return type != TYPE_NONE ? type : TYPE_U32;
}

static void write_operand(GString *before, GString *after, size_t operand, Type type, uint32_t threads)
{
    char letter = operand_letters[operand];
    uint32_t bits = MAX(ptx_types[type].bits, 16);
    size_t offset = operand % INPUT_COUNT * threads * sizeof(uint64_t);
    bool is_input = operand < INPUT_COUNT, is_result = !is_input && operand != TEMPORARY;
    if (type == TYPE_PRED) {
        g_string_append_printf(before, ".reg .pred %%%c;\n", letter);
        if (is_input)
            g_string_append_printf(before, "ld.global.u32 %%word, [%%in+%zu]; setp.ne.u32 %%%c, %%word, 0;\n",
                                   offset, letter);
        if (is_result)
            g_string_append_printf(after, "@%%%c st.global.u32 [%%out+%zu], 1;\n", letter, offset);
        return;
    }
    g_string_append_printf(before, ".reg .b%u %%%c;\n", bits, letter);
    if (is_input)
        g_string_append_printf(before, "ld.global.b%u %%%c, [%%in+%zu];\n", bits, letter, offset);
    if (is_result)
        g_string_append_printf(after, "st.global.b%u [%%out+%zu], %%%c;\n", bits, offset, letter);
}

// Points %in and %out at the thread's own words, and fills [%m] and [%s].
static const char prologue[] =
    ".visible .entry %s(.param .u64 in, .param .u64 out) {\n"
    ".reg .b32 %%thread, %%block, %%word; .reg .b64 %%in, %%out, %%m, %%s, %%u, %%value;\n"
    ".shared .align 8 .b8 slots[2048];\n"
    "ld.param.u64 %%in, [in]; ld.param.u64 %%out, [out]; add.u64 %%u, %%in, %zu;\n"
    "mov.u32 %%thread, %%tid.x; mov.u32 %%block, %%ctaid.x; mad.lo.u32 %%word, %%block, 256, %%thread;\n"
    "mad.wide.u32 %%in, %%word, 8, %%in; mad.wide.u32 %%out, %%word, 8, %%out; add.u64 %%m, %%out, %zu;\n"
    "mov.u64 %%s, slots; mad.wide.u32 %%s, %%thread, 8, %%s;\n"
    "ld.global.u64 %%value, [%%in]; st.shared.u64 [%%s], %%value;\n";

static void write_kernel(GString *ptx, const char *name, const Body *body, uint32_t threads)
{
    g_autoptr(GString) after = g_string_new(NULL);
    size_t plane_bytes = threads * sizeof(uint64_t);
    g_string_append_printf(ptx, prologue, name, plane_bytes - sizeof(uint64_t), MEMORY_PLANE * plane_bytes);
    if (strstr(body->text->str, "[%m") != NULL)
        g_string_append(ptx, "st.global.u64 [%m], %value;\n");
    if (strstr(body->text->str, "[%s") != NULL)
        g_string_append(after, "ld.shared.u64 %value, [%s]; st.global.u64 [%m], %value;\n");
    for (size_t i = 0; i < OPERAND_COUNT; i++)
        if (body->kinds[i] != NULL)
            write_operand(ptx, after, i, type_of(body->kinds[i]), threads);
    g_string_append_printf(ptx, "%s%s}\n", body->text->str, after->str);
}

static uint64_t *make_inputs(const Body *body, uint32_t threads)
{
    uint64_t *in = g_new0(uint64_t, (size_t)INPUT_COUNT * threads);
    for (uint32_t operand = 0; operand < INPUT_COUNT; operand++) {
        const char *kind = body->kinds[operand];
        if (operand == 0 && kind == NULL)
            kind = ptx_types[body->memory_type != TYPE_NONE ? body->memory_type : TYPE_U64].name;
        for (uint32_t thread = 0; kind != NULL && thread < threads; thread++)
            in[operand * threads + thread] = samples_input(kind, operand, thread, threads);
    }
    return in;
}

static void add_instruction_sample(Family *family, GString *ptx, const char *line, uint32_t threads)
{
    g_autoptr(GString) text = g_string_new(NULL);
    Body body = {.text = text};
    g_auto(GStrv) statements = g_strsplit(line, ";", -1);
    for (char **statement = statements; *statement != NULL; statement++)
        read_statement(&body, *statement);

    Sample sample = {.description = g_strdup(line),
                     .plane_words = threads,
                     .result_types[MEMORY_PLANE] = body.memory_type};
    size_t planes = body.memory_type != TYPE_NONE ? MAX_PLANES : 1;
    for (size_t plane = 0; plane < MEMORY_PLANE; plane++) {
        if (body.kinds[FIRST_RESULT + plane] != NULL) {
            sample.result_types[plane] = type_of(body.kinds[FIRST_RESULT + plane]);
            planes = MAX(planes, plane + 1);
        }
    }
    sample.launch = (TestLaunch){
        .kernel = g_strdup_printf("sample%u", family->samples->len),
        .grid = {MAX(threads / BLOCK, 1), 1, 1},
        .block = {MIN(threads, BLOCK), 1, 1},
        .in = make_inputs(&body, threads),
        .in_bytes = INPUT_COUNT * sizeof(uint64_t) * threads,
        .out_bytes = planes * sizeof(uint64_t) * threads,
    };
    write_kernel(ptx, sample.launch.kernel, &body, threads);
    g_array_append_val(family->samples, sample);
}

static void add_instruction_family(GPtrArray *families, char *line, int architecture)
{
    bool approximate = line[0] == '~';
    double relative = approximate ? g_ascii_strtod(line + 1, &line) : 0;
    double absolute = approximate ? g_ascii_strtod(line, &line) : 0;
    Family *family = add_family(families, g_strchug(line));
    family->relative_error = relative;
    family->absolute_error = absolute;
    GString *ptx = g_string_new(NULL);
    g_string_printf(ptx, ".version 8.0\n.target sm_%d\n.address_size 64\n", architecture);
    g_autoptr(GPtrArray) variants = expand(line);
    for (guint i = 0; i < variants->len; i++)
        add_instruction_sample(family, ptx, variants->pdata[i], approximate ? APPROXIMATE_THREADS : THREADS);
    family->ptx = g_string_free(ptx, FALSE);
}

GPtrArray *samples_of_instructions(int architecture)
{
    GPtrArray *families = g_ptr_array_new_with_free_func(free_family);
    g_autofree char *text = kit_read(KERNELS_FOLDER "instructions.txt");
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line != NULL; line++)
        if (**line != '#' && **line != '\0')
            add_instruction_family(families, *line, architecture);
    return families;
}

static void add_program_family(GPtrArray *families, const char *name, const char *ptx)
{
    Family *family = add_family(families, name);
    family->ptx = g_strdup(ptx);
    Sample sample = {.description = g_strdup(name), .plane_words = PROGRAM_WORDS};
    if (g_str_has_prefix(name, "near_")) { // four units in the last place
        bool single = strstr(name, "float") != NULL;
        family->relative_error = single ? 0x1p-21 : 0x1p-50;
        family->absolute_error = single ? 0x1p-147 : 0;
        sample.result_types[0] = single ? TYPE_F32 : TYPE_F64;
        sample.plane_words = MATH_WORDS;
    }
    uint64_t *in = g_new(uint64_t, PROGRAM_WORDS);
    for (size_t i = 0; i < PROGRAM_WORDS; i++)
        in[i] = samples_random(i);
    sample.launch = (TestLaunch){
        .kernel = g_strdup(name),
        .grid = {3, 1, 1},
        .block = {16, 4, 2},
        .dynamic_shared_bytes = PROGRAM_SHARED_BYTES,
        .in = in,
        .in_bytes = PROGRAM_WORDS * sizeof(uint64_t),
        .out_bytes = sample.plane_words * sizeof(uint64_t),
    };
    g_array_append_val(family->samples, sample);
}

GPtrArray *samples_of_programs(int architecture)
{
    GPtrArray *families = g_ptr_array_new_with_free_func(free_family);
    g_autofree char *options = g_strdup_printf("-fmad=false -arch=compute_%d", architecture);
    g_autofree char *ptx = harness_compile(KERNELS_FOLDER "programs.cu", options);
    for (const char *entry = strstr(ptx, ".entry "); entry != NULL; entry = strstr(entry, ".entry ")) {
        entry += strlen(".entry ");
        g_autofree char *name = g_strndup(entry, strcspn(entry, "("));
        add_program_family(families, name, ptx);
    }
    ck_assert_uint_gt(families->len, 0);
    return families;
}
