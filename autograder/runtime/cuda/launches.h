// Checks a kernel launch and describes it as Work. Graph nodes share this with <<<>>>.
#pragma once

#include "runtime/cuda/call.h"

// Copies the arguments, as CUDA does. Release the work with work_clear().
cudaError_t launch_describe(const struct cudaKernelNodeParams *parameters, Work *work);
