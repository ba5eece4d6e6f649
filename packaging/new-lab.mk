# Starts a lab. docs/writing-a-lab.md says how to go on.

# make new-lab        write a small lab that already passes its proof; NAME=lab8-topic

SHELL_SCRIPTS += packaging/new-lab
FORMATTED += $(shell find packaging/lab-template -name '*.[ch]' -o -name '*.cu')

# The name reaches the script as text: neither make nor the shell expands it. WSL has a NAME of its own in the
# environment, which does not count.
unexport NAME
.PHONY: new-lab
new-lab: export NEW_LAB := $(if $(filter command,$(origin NAME)),$(value NAME))
new-lab:
	@packaging/new-lab "$$NEW_LAB"
