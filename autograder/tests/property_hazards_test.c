// Random stream programs go through `streamlab check`, and its findings are held against the oracle's.
//
// The kit reports a cause once, so it may leave out a pair. But each pair that it reports must be a hazard,
// and putting in order the pairs that its findings list must leave none.
#include "tests/property_batch.h"
#include "tests/property_generator.h"
#include "tests/property_seed.h"
#include "tests/suites.h"

enum { PROGRAM_COUNT = 1500, MAX_PRINTED = 3 };

static const char *const hazard_names[HAZARD_KIND_COUNT] = {"race", "use after free", "unpromised wait"};

static bool has_error(const Verdict *verdict)
{
    return verdict->counts[HAZARD_RACE] + verdict->counts[HAZARD_USE_AFTER_FREE] > 0;
}

static bool is_subset(const Verdict *part, const Verdict *whole)
{
    for (HazardKind kind = 0; kind < HAZARD_KIND_COUNT; kind++)
        for (int a = 0; a < MAX_STEPS; a++)
            for (int b = a; b < MAX_STEPS; b++)
                if (part->between[kind][a][b] && !whole->between[kind][a][b])
                    return false;
    return true;
}

// NULL if the two agree.
static const char *disagreement(const Trial *trial)
{
    Verdict expected = oracle_judge(&trial->program);
    if (trial->stray_finding != NULL)
        return trial->stray_finding;
    if (!is_subset(&trial->reported, &expected))
        return "the kit reports a pair that is no such hazard";
    if (has_error(&expected) && !has_error(&trial->reported))
        return "the kit reports no error";
    Verdict remaining = oracle_judge_mended(&trial->program, &trial->listed);
    if (verdict_total(&remaining) > 0)
        return "a hazard remains when the listed pairs are put in order";
    return NULL;
}

static void print_verdict(const char *judge, const Verdict *verdict, GString *text)
{
    for (HazardKind kind = 0; kind < HAZARD_KIND_COUNT; kind++)
        for (int a = 0; a < MAX_STEPS; a++)
            for (int b = a; b < MAX_STEPS; b++)
                if (verdict->between[kind][a][b])
                    g_string_append_printf(text, "  %s: %s, %d and %d\n", judge, hazard_names[kind], a, b);
}

// Check's own messages are too short for a program.
static void print_trial(const Trial *trial, const char *problem)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < trial->program.count; i++) {
        g_string_append_printf(text, "  /* %2d */ ", i);
        step_print(&trial->program.steps[i], text);
        g_string_append_c(text, '\n');
    }
    Verdict expected = oracle_judge(&trial->program);
    print_verdict("oracle", &expected, text);
    print_verdict("kit", &trial->reported, text);
    g_printerr("PROPERTY_SEED=%u: %s\n%s\n", trial->seed, problem, text->str);
}

START_TEST(findings_agree_with_the_oracle)
{
    int failures = 0;
    for (guint done = 0; done < PROGRAM_COUNT;) {
        g_autoptr(GArray) trials = batch_check(property_first_seed() + done, PROGRAM_COUNT - done);
        for (guint i = 0; i < trials->len; i++) {
            const Trial *trial = &g_array_index(trials, Trial, i);
            const char *problem = disagreement(trial);
            if (problem != NULL && failures++ < MAX_PRINTED)
                print_trial(trial, problem);
        }
        done += trials->len;
    }
    ck_assert_msg(failures == 0, "the kit and the oracle disagree on %d of %d programs", failures,
                  PROGRAM_COUNT);
}
END_TEST

START_TEST(programs_have_every_step_and_every_outcome)
{
    enum { SAMPLE = 1000 };
    int steps[STEP_KIND_COUNT] = {0};
    int with_kind[HAZARD_KIND_COUNT] = {0};
    int clean = 0;
    int with_one_hazard = 0;
    for (guint32 i = 0; i < SAMPLE; i++) {
        Program program = generate_program(property_first_seed() + i);
        Verdict verdict = oracle_judge(&program);
        for (int step = 0; step < program.count; step++)
            steps[program.steps[step].kind]++;
        for (HazardKind kind = 0; kind < HAZARD_KIND_COUNT; kind++)
            with_kind[kind] += verdict.counts[kind] > 0;
        clean += verdict_total(&verdict) == 0;
        with_one_hazard += verdict_total(&verdict) == 1;
    }
    for (StepKind kind = 0; kind < STEP_KIND_COUNT; kind++)
        ck_assert_msg(steps[kind] >= SAMPLE / 100, "only %d steps of kind %d", steps[kind], kind);
    for (HazardKind kind = 0; kind < HAZARD_KIND_COUNT; kind++)
        ck_assert_msg(with_kind[kind] >= SAMPLE / 100, "only %d with a %s", with_kind[kind],
                      hazard_names[kind]);
    ck_assert_int_ge(clean, SAMPLE / 4);
    ck_assert_int_ge(with_one_hazard, SAMPLE / 4);
}
END_TEST

KIT_SUITE(property_hazards)
{
    tcase_add_test(tests, programs_have_every_step_and_every_outcome);
    tcase_add_test(tests, findings_agree_with_the_oracle);
}
