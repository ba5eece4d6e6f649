// The command line of `streamlab batch`.
#pragma once

#include "batch/layouts.h"
#include "batch/slurm.h"

typedef struct {
    char **operands; // the lab, and the submissions unless `only` or `task` is set
    char *out;
    char *gradebook;
    char *column;
    char *points;
    char *only;
    char *device;
    Layout layout;
    int jobs; // 0 unless given
    gboolean on_slurm;
    SlurmOptions slurm;
    char *task; // the name of a plan
} Settings;

// --help prints the options and ends the program.
bool settings_parse(Settings *settings, char **argv, GError **error);
void settings_clear(Settings *settings);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Settings, settings_clear)
