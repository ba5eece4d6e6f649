// Makes races happen: reruns the code with what should have come first held back, and writes the damage into
// each finding. Nothing here changes a score or an exit status.
#pragma once

#include "judge/analysis/suspects.h"
#include "judge/result.h"
#include "judge/rubric/marking.h"
#include "sandbox/run.h"

enum { MAX_RERUNS = 8 };

// What one rerun holds back. It outlives the trace.
typedef struct {
    char *option; // in HOLD_FORMAT
    char *text;   // "`scale` at line 43"
} Hold;

// A race that is still to be shown.
typedef struct {
    Finding *race; // borrowed
    Hold holds[MAX_SUSPECTS];
    guint hold_count, tried;
} Attempt;

GPtrArray *attempts_new(void);

// Adds the finding if it is a race that a rerun could show. For another race, it says why not.
void attempts_add(GPtrArray *attempts, Words *words, Finding *finding);

const Hold *attempt_hold(const Attempt *attempt); // the one to try next

// Each ends the attempt: the first two for good, the last if it has no more holds.
void attempt_did_damage(Attempt *attempt, const char *damage);
void attempt_failed(Attempt *attempt, const char *reason);
void attempt_did_nothing(Attempt *attempt, const char *sameness);

bool attempt_is_over(const Attempt *attempt);
void attempts_give_up(GPtrArray *attempts); // on those that are not

// Runs again as `options` says, with these holds. The output goes to RUNNER_OUTPUT.
Run rerun(Workspace *workspace, RunOptions options, GPtrArray *holds);

// For a lab, whose output tests tell what is right. Call the first for each exercise as it is marked.
void provoke_plan_exercise(GPtrArray *attempts, const Rubric *rubric, Words *words, const GPtrArray *findings,
                           const ExerciseResult *exercise);
void provoke_lab(GPtrArray *attempts, Workspace *workspace, RunOptions options, const Rubric *rubric,
                 Sources *sources);

// For any program: its output and exit status are compared with those of a plain rerun.
void provoke_program(Workspace *workspace, RunOptions options, Words *words, const GPtrArray *findings);
