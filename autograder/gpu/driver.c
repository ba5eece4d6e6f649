#include "gpu/driver.h"

#include "build/toolchain.h"
#include "runtime/assembler.h"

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

static char *describe_card(void)
{
    int major = 0, minor = 0;
    driver.cuDeviceGet(&driver.card, 0);
    driver.cuDeviceGetName(driver.name, sizeof driver.name, driver.card);
    driver.cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, driver.card);
    driver.cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, driver.card);
    driver.architecture = major * 10 + minor;

    g_autofree char *report = NULL;
    g_autoptr(GBytes) probe = assemble(".version 7.0\n.target sm_" BASE_ARCHITECTURE "\n.address_size 64\n",
                                       driver.architecture, false, &report);
    if (probe != NULL)
        return NULL;
    return g_strdup_printf("CUDA %d.%d cannot build code for the %s (sm_%d)", CUDA_VERSION / 1000,
                           CUDA_VERSION % 1000 / 10, driver.name, driver.architecture);
}

static char *create_context(void)
{
    CUdeviceptr room;
    CUresult result = driver.cuDevicePrimaryCtxRetain(&driver.context, driver.card);
    if (result == CUDA_SUCCESS)
        result = driver.cuCtxSetCurrent(driver.context);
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
    CUresult result = driver.cuInit(0);
    if (result == CUDA_SUCCESS)
        result = driver.cuDeviceGetCount(&driver.card_count);
    if (result != CUDA_SUCCESS && result != CUDA_ERROR_NO_DEVICE && result != CUDA_ERROR_STUB_LIBRARY)
        *cause = g_strdup_printf("the NVIDIA driver does not start (%s)", driver_error_text(result));
    return driver.card_count > 0 && (*cause = check_version()) == NULL &&
           (*cause = describe_card()) == NULL && (*cause = create_context()) == NULL;
}
