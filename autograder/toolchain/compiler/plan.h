// The commands that nvcc would run to compile a CUDA file, as `nvcc --dryrun` prints them.
//
//     preprocess for the host   -> cudafe++ (the host's code, as C++) --------+-> g++
//     preprocess for the device -> cicc (PTX, launch stubs) -> fatbinary -----+
//
// nvcc runs them one by one. The two upper lines share only a name for the module, so a plan fixes that name
// and frees them to run side by side.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum { SIDE_HOST, SIDE_DEVICE, SIDE_BOTH } Side;

typedef struct {
    char *command; // for the shell
    Side side;
    bool is_front_end; // cudafe++ or cicc
} Stage;

enum { STAGES = 6 };

#define PLAN_FAT_BINARY "packed.fatbin" // the device side leaves this file

typedef struct {
    Stage stages[STAGES]; // in nvcc's order; the last is g++, and the only one of SIDE_BOTH
    char **environment;
    GString *warnings;    // nvcc's own
    char *host_code;      // the file that cudafe++ writes and g++ reads
    char *host_compiler;  // g++'s command, up to that file
    char *host_arguments; // and after it
} Plan;

// NULL if this nvcc has other stages than those above. `source` is a name that needs no quoting.
Plan *plan_new(const char *dry_run, const char *source);
void plan_free(Plan *plan);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)
