// Holds the interpreter to the card in this machine, which it reaches through the driver's library.
//
// With PTX_RECORD=path it also writes the card's results there, as a new golden file.
#include "tests/ptx_samples.h"
#include "tests/suites.h"

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

enum { COMPUTE_MAJOR = 75, COMPUTE_MINOR = 76 }; // CUdevice_attribute

static void *driver;

static void *driver_function(const char *name)
{
    void *function = dlsym(driver, name);
    ck_assert_msg(function != NULL, "the driver has no %s", name);
    return function;
}

// Every function of the driver returns an int, which is 0 for success.
#define TRY(name, ...) ((int (*)())driver_function(name))(__VA_ARGS__)
#define CALL(name, ...) ck_assert_int_eq(TRY(name, __VA_ARGS__), 0)

typedef struct {
    char name[128];
    int architecture;
} Card;

static Card open_card(void)
{
    driver = dlopen("libcuda.so.1", RTLD_NOW);
    ck_assert_msg(driver != NULL, "there is no CUDA driver");
    Card card = {0};
    void *context = NULL;
    int major = 0, minor = 0;
    CALL("cuInit", 0);
    CALL("cuDevicePrimaryCtxRetain", &context, 0);
    CALL("cuCtxSetCurrent", context);
    CALL("cuDeviceGetName", card.name, (int)sizeof card.name, 0);
    CALL("cuDeviceGetAttribute", &major, COMPUTE_MAJOR, 0);
    CALL("cuDeviceGetAttribute", &minor, COMPUTE_MINOR, 0);
    card.architecture = MIN(10 * major + minor, NEWEST_ARCHITECTURE);
    return card;
}

static uint64_t upload(const void *bytes, size_t size)
{
    uint64_t address = 0;
    CALL("cuMemAlloc_v2", &address, size);
    CALL("cuMemcpyHtoD_v2", address, bytes, size);
    return address;
}

typedef int LaunchKernel(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                         unsigned block_y, unsigned block_z, unsigned shared_bytes, void *stream,
                         void **arguments, void **extra);

static void launch_and_wait(void *module, const TestLaunch *launch, void **arguments)
{
    void *function = NULL;
    CALL("cuModuleGetFunction", &function, module, launch->kernel);
    LaunchKernel *launch_kernel = driver_function("cuLaunchKernel");
    const uint32_t *grid = launch->grid, *block = launch->block;
    ck_assert_int_eq(launch_kernel(function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                                   launch->dynamic_shared_bytes, NULL, arguments, NULL),
                     0);
    int status = TRY("cuStreamSynchronize", NULL);
    ck_assert_msg(status == 0, "%s failed on the GPU with error %d", launch->kernel, status);
}

// The driver writes a kernel's text to standard output.
static void launch_and_listen(void *module, const TestLaunch *launch, void **arguments)
{
    FILE *capture = tmpfile();
    ck_assert_ptr_nonnull(capture);
    fflush(stdout);
    int original = dup(STDOUT_FILENO);
    dup2(fileno(capture), STDOUT_FILENO);
    launch_and_wait(module, launch, arguments);
    fflush(stdout);
    dup2(original, STDOUT_FILENO);
    close(original);
    ck_assert_int_eq(fseek(capture, 0, SEEK_SET), 0);
    for (int c = fgetc(capture); c != EOF; c = fgetc(capture))
        g_string_append_c(launch->printed, (char)c);
    fclose(capture);
}

static void run_on_card(void *module, TestLaunch launch)
{
    uint64_t in = upload(launch.in, launch.in_bytes), out = upload(launch.out, launch.out_bytes);
    launch_and_listen(module, &launch, (void *[]){&in, &out});
    CALL("cuMemcpyDtoH_v2", launch.out, out, launch.out_bytes);
    CALL("cuMemFree_v2", in);
    CALL("cuMemFree_v2", out);
}

// NULL if the card lacks one of the family's instructions.
static GArray *outcome_on_card(const Card *card, const Family *family)
{
    void *module = NULL;
    if (TRY("cuModuleLoadData", &module, family->ptx) != 0) {
        ck_assert_msg(card->architecture < NEWEST_ARCHITECTURE, "the driver refuses %s", family->title);
        printf("gpu_ptx: %s is too old for %s\n", card->name, family->title);
        return NULL;
    }
    GArray *outcome = outcome_of(family, run_on_card, module);
    CALL("cuModuleUnload", module);
    return outcome;
}

// Frees `families`.
static void compare(const Card *card, GPtrArray *families, GString *differences, GString *golden)
{
    for (guint i = 0; i < families->len; i++) {
        const Family *family = families->pdata[i];
        g_autoptr(GArray) expected = outcome_on_card(card, family);
        if (expected == NULL)
            continue;
        g_autoptr(GArray) actual = outcome_in_interpreter(family);
        g_autofree char *difference = outcome_difference(family, expected, actual);
        g_autofree char *recorded = outcome_to_golden(family, expected);
        g_string_append(differences, difference != NULL ? difference : "");
        if (golden != NULL)
            g_string_append_printf(golden, "%s\t%s\n", family->title, recorded);
    }
    g_ptr_array_unref(families);
}

START_TEST(results_match_the_card)
{
    Card card = open_card();
    g_autoptr(GString) differences = g_string_new(NULL);
    g_autoptr(GString) golden = g_string_new(NULL);
    g_string_printf(golden, "# Results on an %s, recorded by the gpu_ptx suite.\n", card.name);
    compare(&card, samples_of_instructions(card.architecture), differences, golden);
    compare(&card, samples_of_programs(OLDEST_ARCHITECTURE), differences, golden);
    compare(&card, samples_of_programs(card.architecture), differences, NULL);
    if (g_getenv("PTX_RECORD") != NULL)
        ck_assert(g_file_set_contents(g_getenv("PTX_RECORD"), golden->str, -1, NULL));
    ck_assert_msg(differences->len == 0, "%.3000s", differences->str);
}
END_TEST

KIT_SUITE(gpu_ptx)
{
    tcase_add_test(tests, results_match_the_card);
}
