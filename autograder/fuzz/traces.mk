# The seeds of the two targets that take a trace are the traces of real runs.

SEED_CASES := async-workers callback-posts-semaphore copy-after-free-async device-sync-in-loop \
    elapsed-time-before-sync event-recorded-too-early free-as-sync free-in-callback graph-missing-edge \
    last-chunk-overrun
KEEP_TRACE = STREAMLAB_KEEP_TRACES=$(abspath $(FUZZ)/seeds/$1) $(STREAMLAB)

fuzz-trace: $(SEED_CASES:%=$(FUZZ)/seeded/%.case)
$(FUZZ)/seeded/%.case: autograder/tests/cases/%.bad.cu autograder/trace/record.h | kit
	@mkdir -p $(@D) $(FUZZ)/seeds/trace
	$(call KEEP_TRACE,trace) check $< --device sim > $@ 2>&1 || [ $$? = 1 ] || { cat $@; exit 1; }

# One for each exercise.
fuzz-marking: FUZZ_RUNS := 200
fuzz-marking: $(LAB_FOLDERS:%=$(FUZZ)/seeded/%.lab) $(LAB_FOLDERS:%=$(FUZZ)/bin/%.so)
$(FUZZ)/seeded/%.lab: labs/%/scenarios.c autograder/trace/record.h | kit
	@mkdir -p $(@D) $(FUZZ)/seeds/marking
	exercise=1; while $(call KEEP_TRACE,marking) grade $* --solution --device sim --exercise $$exercise > $@ 2>&1; \
	    do exercise=$$((exercise + 1)); done; grep -q 'has only' $@ || { cat $@; exit 1; }

$(LAB_FOLDERS:%=$(FUZZ)/bin/%.so): $(FUZZ)/bin/%.so: $(FUZZ)/obj/labs/%/suite.o
	@mkdir -p $(@D)
	$(CLANG) -shared $< -o $@
