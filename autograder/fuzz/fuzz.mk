# Fuzzing, with libFuzzer under ASan and UBSan.
#
# A target is one file, NAME.c, in this folder. It defines the function in fuzz.h, and its comment line
# "// links: base ptx" names the folders of autograder/ (or files, such as trace/trace) that it calls into.
# It may also have NAME.dict, a dictionary, and a folder NAME/ of inputs: seeds, and each find that was fixed.
# Seeds that are generated go in $(FUZZ)/seeds/NAME/, by a rule that is a prerequisite of fuzz-NAME.

# make fuzz           fuzz each reader of untrusted input for a minute; FUZZERS=trace SECONDS=600 for more

FUZZ := $(BUILD)/fuzz
ALL_FUZZERS := $(basename $(notdir $(wildcard autograder/fuzz/*.c)))
FUZZERS ?= $(ALL_FUZZERS)
SECONDS ?= 60
FUZZ_LIMITS := -timeout=25 -malloc_limit_mb=512 -rss_limit_mb=2048

# What `make fuzz` learns is kept for the next time.
FUZZ_CORPUS = $(FUZZ)/corpus/$*
FUZZ_LENGTH = -max_total_time=$(SECONDS)

ifneq ($(filter fuzz-%,$(MAKECMDGOALS)),)
include $(BUILD)/needs/fuzz.mk
endif

.PHONY: fuzz test-fuzz $(ALL_FUZZERS:%=fuzz-%)
fuzz:
	@$(MAKE) $(PARALLEL) $(FUZZERS:%=fuzz-%)

# Every kept input, then a fixed number of mutations from a fixed seed. The suite `fuzz` runs this.
FUZZ_RUNS := 5000
test-fuzz:
	@rm -rf $(FUZZ)/scratch
	@$(MAKE) fuzz FUZZ_CORPUS='$(FUZZ)/scratch/$$*' FUZZ_LENGTH='-seed=1 -runs=$$(FUZZ_RUNS)'

# G_SLICE lets ASan see the blocks of an older GLib.
$(ALL_FUZZERS:%=fuzz-%): fuzz-%: $(FUZZ)/bin/%
	@mkdir -p $(FUZZ_CORPUS) $(FUZZ)/seeds/$* $(FUZZ)/finds
	G_SLICE=always-malloc G_DEBUG=fatal-criticals $< $(FUZZ_LIMITS) $(FUZZ_LENGTH) -artifact_prefix=$(FUZZ)/finds/$*- \
	    $(addprefix -dict=,$(wildcard autograder/fuzz/$*.dict)) \
	    $(FUZZ_CORPUS) $(FUZZ)/seeds/$* $(wildcard autograder/fuzz/$*/) > $(FUZZ)/$*.log 2>&1 || \
	    { grep -v '^#[0-9]' $(FUZZ)/$*.log | tail -n 80; echo "To repeat it: $< FILE"; exit 1; }
	@echo "fuzz $*: $$(grep '^Done' $(FUZZ)/$*.log)"

$(FUZZ)/obj/%.o: %.c $(TOOLCHAIN) autograder/fuzz/fuzz.mk
	@mkdir -p $(@D)
	$(CLANG) $(KIT_FLAGS) -w -O1 -g -fPIC -fno-strict-aliasing -fsanitize=fuzzer-no-link $(SANITIZERS) \
	    -MMD -MP -c $< -o $@

fuzz_links = $(addprefix autograder/,$(shell sed -n 's|^// links:||p' autograder/fuzz/$1.c))
fuzz_objects = $(patsubst %.c,$(FUZZ)/obj/%.o,$(wildcard $(foreach part,$(call fuzz_links,$1),$(part)/*.c $(part).c)))

# A target that needs another library sets FUZZ_LIBS for its own program.
$(FUZZ)/bin/%: $(FUZZ)/obj/autograder/fuzz/%.o $$(call fuzz_objects,$$*)
	@mkdir -p $(@D)
	$(CLANG) -fsanitize=fuzzer $(SANITIZERS) -rdynamic $^ $(FUZZ_LIBS) $(CHECK_LIBS) $(JANSSON_LIBS) $(GLIB_LIBS) \
	    -pthread -ldl -lm -o $@

-include $(wildcard $(FUZZ)/obj/*/*/*.d $(FUZZ)/obj/*/*/*/*.d)
