// Reading PTX: what a module tells about itself, and what becomes of bad text.
#include "tests/ptx_samples.h"
#include "tests/suites.h"

#define HEADER ".version 8.0 .target sm_75 .address_size 64\n"

static TestLaunch seed_launch(uint32_t *total)
{
    return (TestLaunch){"seed", {1}, {6}, .max_steps = 2000, .out = total, .out_bytes = sizeof *total};
}

static PtxModule *parse_seed(void)
{
    g_autofree char *text = kit_read(KERNELS_FOLDER "seed.ptx");
    return harness_parse(text);
}

START_TEST(the_seed_module_runs)
{
    PtxModule *module = parse_seed();
    g_autoptr(GString) printed = g_string_new(NULL);
    uint32_t total = 0;
    TestLaunch launch = seed_launch(&total);
    launch.printed = printed;
    PtxResult result = harness_run(module, launch);
    ck_assert_int_eq(result.status, PTX_FINISHED);
    ck_assert_str_eq(printed->str, "1060150");
    ck_assert_uint_eq(total, 22);
    ck_assert_ptr_null(ptx_kernel(module, "triangle"));
    ptx_result_clear(&result);
    ptx_free(module);
}
END_TEST

START_TEST(a_place_is_the_innermost_line_of_the_users_own)
{
    PtxModule *module = parse_seed();
    TestLaunch launch = seed_launch(NULL);
    launch.out_bytes = 0;
    PtxResult result = harness_run(module, launch);
    ck_assert_str_eq(result.strays.place.file, "/home/student/helper.cuh");
    ck_assert_uint_eq(result.strays.place.line, 30);
    ptx_result_clear(&result);
    ptx_free(module);
}
END_TEST

START_TEST(initial_values_hold_numbers_and_addresses)
{
    PtxModule *module = parse_seed();
    size_t count = 0;
    const PtxVariable *variables = ptx_variables(module, &count);
    ck_assert_uint_eq(count, 4);
    ck_assert(!variables[0].managed && variables[1].managed && variables[2].size == 3);
    const uint64_t addresses[] = {0xAB00000010, 0, 0, 0};
    uint8_t bytes[16] = {0};
    ptx_initialize_variable(module, 0, addresses, bytes);
    ck_assert(memcmp(bytes, (int32_t[]){1, -2, 0x30, 4}, 16) == 0);
    ptx_initialize_variable(module, 1, addresses, bytes);
    ck_assert_mem_eq(bytes, "\x14\0\0\0\xAB\0\0\0", 8);
    ptx_initialize_variable(module, 3, addresses, bytes);
    ck_assert_mem_eq(bytes, "\x07\x11\xAB", 3);
    ptx_free(module);
}
END_TEST

static const struct {
    const char *text;
    const char *error;
} bad_texts[] = {
    {"", "PTX line 1: expected `.version`"},
    {HEADER "\nint main;", "PTX line 3: expected a function, a variable or a directive"},
    {HEADER ".file 1 \"open", "PTX line 2: a string has no end"},
    {HEADER ".entry k() { ret;", "PTX line 2: expected a name"},
    {HEADER ".entry k() { bra away; }", "PTX line 2: label `away` is not defined"},
    {HEADER ".entry k() {} .entry k() {}", "PTX line 2: `k` is defined twice"},
    {HEADER ".global .u8 v[1] = {1, 2};", "PTX line 2: an initial value is larger than its variable"},
    {HEADER ".global .align 3 .u8 v;", "PTX line 2: an alignment is not a power of two"},
    {HEADER ".global .u8 v[1099511627776][2];", "PTX line 2: a number is above its limit of 1"},
    {HEADER ".entry k() { .local .u8 v[999999]; }",
     "PTX line 2: a function's parameters or local variables are too large"},
};

START_TEST(bad_text_is_refused_with_a_reason)
{
    g_autofree char *error = NULL;
    ck_assert_ptr_null(ptx_parse(bad_texts[_i].text, strlen(bad_texts[_i].text), &error));
    ck_assert_str_eq(error, bad_texts[_i].error);
}
END_TEST

START_TEST(unknown_modifiers_and_operands_are_never_ignored)
{
    static const char *const instructions[] = {
        "add.sat.u32 %r1, %r1, 1",  "add.u32.novel %r1, %r1, 1", "add.u32 %r1, %r1",
        "add.u32 %r1, %r1, %other", "mov.u32 %r1, %pm0",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(instructions); i++) {
        g_autofree char *text =
            g_strdup_printf(HEADER ".entry k() { .reg .b32 %%r<4000000000>; %s; }", instructions[i]);
        g_autofree char *expected = g_strdup_printf("the PTX instruction `%s`", instructions[i]);
        PtxModule *module = harness_parse(text);
        PtxResult result = harness_run(module, (TestLaunch){.kernel = "k"});
        ck_assert_int_eq(result.status, PTX_UNSUPPORTED);
        ck_assert_str_eq(result.detail, expected);
        ck_assert_ptr_null(result.place.file);
        ptx_result_clear(&result);
        ptx_free(module);
    }
}
END_TEST

// Cuts a piece out, overwrites a byte, or copies a piece from elsewhere.
static void damage(GString *text, uint64_t random)
{
    size_t at = random % text->len, from = (random >> 16) % text->len, size = (random >> 32) % 12;
    g_autofree char *piece = g_strndup(text->str + from, size);
    switch ((random >> 48) % 3) {
    case 0: g_string_erase(text, (gssize)at, (gssize)MIN(size, text->len - at)); break;
    case 1: text->str[at] = text->str[from]; break;
    default: g_string_insert(text, (gssize)at, piece);
    }
}

// Returns whether it ran.
static bool parse_and_run(const GString *text)
{
    g_autofree char *unterminated = memcpy(g_malloc(text->len), text->str, text->len), *error = NULL;
    PtxModule *module = ptx_parse(unterminated, text->len, &error);
    ck_assert((module == NULL) == (error != NULL));
    bool runs = module != NULL && ptx_kernel(module, "seed") != NULL;
    if (runs) {
        uint32_t total = 0;
        PtxResult result = harness_run(module, seed_launch(&total));
        ck_assert((result.status == PTX_FINISHED) == (result.detail == NULL));
        ptx_result_clear(&result);
    }
    ptx_free(module);
    return runs;
}

START_TEST(damaged_text_is_refused_or_runs_safely)
{
    enum { TRIES = 4000 };
    g_autofree char *seed = kit_read(KERNELS_FOLDER "seed.ptx");
    uint32_t ran = 0;
    for (uint64_t i = 0; i < TRIES; i++) {
        g_autoptr(GString) text = g_string_new(seed);
        for (uint64_t k = 0; k <= i % 3; k++)
            damage(text, samples_random(3 * i + k));
        if (i % 10 == 0)
            g_string_truncate(text, 1 + samples_random(i) % text->len);
        ran += parse_and_run(text);
    }
    ck_assert(ran > TRIES / 10 && ran < TRIES);
}
END_TEST

KIT_SUITE(ptx_parse)
{
    tcase_add_test(tests, the_seed_module_runs);
    tcase_add_test(tests, a_place_is_the_innermost_line_of_the_users_own);
    tcase_add_test(tests, initial_values_hold_numbers_and_addresses);
    tcase_add_loop_test(tests, bad_text_is_refused_with_a_reason, 0, G_N_ELEMENTS(bad_texts));
    tcase_add_test(tests, unknown_modifiers_and_operands_are_never_ignored);
    tcase_add_test(tests, damaged_text_is_refused_or_runs_safely);
}
