#include "runtime/gpu/driver.h"

#include "base/tools.h"
#include "runtime/state/assembler.h"

#include <dlfcn.h>

enum { LEAST_FREE_BYTES = 64 << 20 };

Driver driver;

const char *driver_error_text(CUresult result)
{
    const char *text = NULL;
    driver.cuGetErrorString(result, &text);
    return text != NULL ? text : "unknown error";
}

static char *find_functions(void *library)
{
#define FIND(name)                                                                                           \
    if ((driver.name = dlsym(library, G_STRINGIFY(name))) == NULL)                                           \
        return g_strdup("the NVIDIA driver is too old: it lacks " G_STRINGIFY(name));
    DRIVER_FUNCTIONS(FIND)
#undef FIND
    driver.elapsed_time = dlsym(library, "cuEventElapsedTime"); // its newer name needs a newer driver
    return NULL;
}

// Code built by a toolkit runs on any driver of the same major version or later.
static char *check_version(void)
{
    int version = 0;
    driver.cuDriverGetVersion(&version);
    if (version / 1000 >= CUDA_VERSION / 1000)
        return NULL;
    return g_strdup_printf("the NVIDIA driver is too old: it supports CUDA %d.%d, and the toolkit is CUDA %d",
                           version / 1000, version % 1000 / 10, CUDA_VERSION / 1000);
}

static int architecture_of(CUdevice card)
{
    int major = 0, minor = 0;
    driver.cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, card);
    driver.cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, card);
    return major * 10 + minor;
}

static char *find_cards(int count)
{
    for (int ordinal = 0; ordinal < MIN(count, MAX_DEVICES); ordinal++) {
        CUdevice *card = &driver.cards[driver.card_count];
        driver.cuDeviceGet(card, ordinal);
        driver.card_count += architecture_of(*card) == architecture_of(driver.cards[0]);
    }
    driver.cuDeviceGetName(driver.name, sizeof driver.name, driver.cards[0]);
    driver.architecture = architecture_of(driver.cards[0]);

    g_autofree char *report = NULL;
    g_autoptr(GBytes) probe = assemble(".version 7.0\n.target sm_" BASE_ARCHITECTURE "\n.address_size 64\n",
                                       driver.architecture, false, &report);
    if (probe != NULL)
        return NULL;
    return g_strdup_printf("CUDA %d.%d cannot build code for the %s (sm_%d)", CUDA_VERSION / 1000,
                           CUDA_VERSION % 1000 / 10, driver.name, driver.architecture);
}

// The runtime decides which device may use which one's memory, so the cards are opened to each other.
// Where they cannot be, a kernel that needs it fails, and the simulator takes over.
static void open_to_peers(int card)
{
    for (int peer = 0; peer < driver.card_count; peer++) {
        if (peer != card && driver.contexts[peer] != NULL) {
            driver.cuCtxSetCurrent(driver.contexts[peer]);
            driver.cuCtxEnablePeerAccess(driver.contexts[card], 0);
            driver.cuCtxSetCurrent(driver.contexts[card]);
            driver.cuCtxEnablePeerAccess(driver.contexts[peer], 0);
        }
    }
}

CUresult driver_use(int card)
{
    if (driver.contexts[card] == NULL) {
        CUresult result = driver.cuDevicePrimaryCtxRetain(&driver.contexts[card], driver.cards[card]);
        if (result != CUDA_SUCCESS)
            return result;
        open_to_peers(card);
    }
    return driver.cuCtxSetCurrent(driver.contexts[card]);
}

static char *try_first_card(void)
{
    CUdeviceptr room;
    CUresult result = driver_use(0);
    if (result == CUDA_SUCCESS)
        result = driver.cuMemAlloc(&room, LEAST_FREE_BYTES);
    if (result == CUDA_SUCCESS)
        result = driver.cuMemFree(room);
    if (result == CUDA_SUCCESS)
        return NULL;
    const char *state = result == CUDA_ERROR_OUT_OF_MEMORY        ? "is full"
                        : result == CUDA_ERROR_DEVICE_UNAVAILABLE ? "is busy"
                                                                  : "cannot be used";
    return g_strdup_printf("the %s %s (%s)", driver.name, state, driver_error_text(result));
}

bool driver_open(char **cause)
{
    // Lazy loading makes a kernel's first launch wait for other streams, which would distort the times.
    g_setenv("CUDA_MODULE_LOADING", "EAGER", TRUE);
    *cause = NULL;
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (library == NULL || (*cause = find_functions(library)) != NULL)
        return false;
    int count = 0;
    CUresult result = driver.cuInit(0);
    if (result == CUDA_SUCCESS)
        result = driver.cuDeviceGetCount(&count);
    if (result != CUDA_SUCCESS && result != CUDA_ERROR_NO_DEVICE && result != CUDA_ERROR_STUB_LIBRARY)
        *cause = g_strdup_printf("the NVIDIA driver does not start (%s)", driver_error_text(result));
    return count > 0 && (*cause = check_version()) == NULL && (*cause = find_cards(count)) == NULL &&
           (*cause = try_first_card()) == NULL;
}
