# What only a student's kit has. There, this file is packaging/student.mk.

UNRELEASED := $(filter-out $(NAMED_LABS),$(filter $(addprefix lab,$(addsuffix %,1 2 3 4 5 6 7 8 9)),$(MAKECMDGOALS)))
ifneq ($(UNRELEASED),)
$(error this kit has no $(firstword $(UNRELEASED)). It has: $(foreach lab,$(LAB_FOLDERS),$(firstword $(subst -, ,$(lab)))))
endif

test test-all lint:
	@echo "make $@ is for the kit itself, and a student's copy has no such files. Try: make grade" >&2; exit 1

# A new release that is unpacked over this one may have files older than what was built, so compare contents.
# Sources of the grader that only the last release had would be built too, so they go.
RELEASE_STAMP := $(BUILD)/SHA256SUMS
$(TOOLCHAIN): $(RELEASE_STAMP)
$(RELEASE_STAMP): $(shell cmp -s packaging/SHA256SUMS $(RELEASE_STAMP) || echo always)
	@grep -so 'autograder/.*' $@ | grep -vxF "$$(grep -o 'autograder/.*' packaging/SHA256SUMS)" | xargs rm -f
	@mkdir -p $(@D) && cp packaging/SHA256SUMS $@
