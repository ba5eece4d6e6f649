# The lectures and handouts. slides/README.md says how to write a deck.

# make slides         build the lectures and handouts in build/slides/; `make lab3 slides` builds one lecture

SLIDES := $(BUILD)/slides
SLIDE_PARTS := $(BUILD)/slide-parts
DECKS := $(patsubst slides/%/deck.md,%,$(wildcard slides/lab*/deck.md))
NAMED_DECKS := $(if $(NAMED_LABS),$(filter $(NAMED_LABS:%=%-%),$(DECKS)),$(DECKS))
LAB_VERBS += slides
FORMATTED += $(wildcard slides/*.cuh slides/*/examples/*.cu* slides/measure/*.cu*)

.PHONY: slides slide-files
slides: kit
	@$(MAKE) $(PARALLEL) slide-files DECKS_TO_BUILD='$(NAMED_DECKS)'
	@echo "The lectures and handouts are in $(SLIDES)/index.html"

ifneq ($(filter slide-files slide-test-tools,$(MAKECMDGOALS)),)
include $(BUILD)/needs/slides.mk

DECKS_TO_BUILD := $(DECKS)
FILTERS := $(wildcard slides/pandoc/*.lua)
RUN_PANDOC := LUA_PATH=slides/pandoc/?.lua $(PANDOC) --fail-if-warnings --wrap=none

# ---- Handouts, and each file that they link to, as pages in the checkout's own layout ----

HANDOUTS := labs/README.md $(wildcard labs/*/README.md)
LINK_TARGET := \]\(\K[^\#:)]+(?=[\#)])
links_in = $(addprefix $(dir $1),$(shell grep -oP '$(LINK_TARGET)' $1))
LINKED := $(shell realpath -m --relative-to=. $(foreach handout,$(HANDOUTS),$(call links_in,$(handout))))
PAGES := $(sort $(HANDOUTS) $(filter-out solutions/%,$(filter %.md %.h %.cuh %.cu,$(LINKED))))

slide-files: $(SLIDES)/index.html $(PAGES:%=$(SLIDES)/%.html) \
    $(foreach deck,$(DECKS_TO_BUILD),$(SLIDES)/$(deck).html $(SLIDES)/$(deck).pptx)

$(PAGES:%=$(SLIDES)/%.html): $(SLIDES)/%.html: % slides/pandoc/page.lua $(wildcard slides/html/page.*) $(HANDOUTS)
	@mkdir -p $(@D)
	$(RUN_PANDOC) -f gfm $(if $(filter %.md,$<),$<,/dev/null) -L slides/pandoc/page.lua --template slides/html/page.html \
	    -M source=$< -M pages='$(PAGES)' -o $@

$(SLIDES)/index.html: slides/pandoc/index.lua $(wildcard slides/html/page.*) $(HANDOUTS) $(DECKS:%=slides/%/deck.md)
	@mkdir -p $(@D)
	$(RUN_PANDOC) -f gfm /dev/null -L $< --template slides/html/page.html -M labs='$(LAB_FOLDERS)' -o $@

# ---- What the kit says of each example: NAME.txt, NAME.json and NAME.svg. Its own output is NAME.out ----

# It runs beside the example, to keep paths in the report short. Status 1 is a mistake found, as is often intended.
$(SLIDE_PARTS)/%.txt: slides/%.cu $(wildcard slides/*.cuh slides/*/examples/*.cuh kernels/*) $(STREAMLAB) $(LIB)/runner
	@mkdir -p $(@D)
	streamlab=$$(realpath $(STREAMLAB)) && to=$$(realpath $(basename $@)) && cd $(<D) && { \
	    "$$streamlab" check $(<F) -I ../.. -I ../../../kernels --device sim --json "$$to.json" --svg "$$to.svg" \
	        $(shell sed -n 's|^// check: ||p' $<) </dev/null >"$$to.out" 2>"$$to.txt" \
	    || [ $$? = 1 ] || { cat "$$to.txt"; exit 1; }; }

# ---- Decks ----

example_reports = $(patsubst slides/%.cu,$(SLIDE_PARTS)/%.txt,$(wildcard slides/$1/examples/*.cu))
deck_inputs = slides/$1/deck.md $(call example_reports,$1) $(FILTERS) \
    $(wildcard slides/$1/*.svg slides/measure/* labs/$1/*.h labs/$1/snippets.cu)
READ_DECK := $(RUN_PANDOC) -f markdown-implicit_figures-tex_math_dollars-citations-raw_html -L slides/pandoc/deck.lua
HTML_DECK := --template slides/html/deck.html --include-after-body slides/html/deck.js
RUN_DECK = $(READ_DECK) $< -M folder=$(<D) -M parts=$(SLIDE_PARTS)/$* -o $@

.SECONDEXPANSION:
$(DECKS:%=$(SLIDES)/%.html): $(SLIDES)/%.html: $$(call deck_inputs,$$*) $(wildcard slides/html/deck.*)
	@mkdir -p $(@D)
	$(RUN_DECK) $(HTML_DECK)

$(DECKS:%=$(SLIDES)/%.pptx): $(SLIDES)/%.pptx: $$(call deck_inputs,$$*) $(SLIDE_PARTS)/reference.pptx
	@mkdir -p $(@D)
	$(RUN_DECK) --reference-doc $(SLIDE_PARTS)/reference.pptx --slide-level 1 -M rsvg=$(RSVG_CONVERT)

# Pandoc's own reference file, with our layouts and type.
$(SLIDE_PARTS)/reference.pptx: slides/pandoc/reference.lua slides/pandoc/ooxml.lua $(BUILD)/needs/slides.mk
	rm -rf $(basename $@) && mkdir -p $(basename $@)
	$(PANDOC) --print-default-data-file reference.pptx >$@
	$(UNZIPPER) -q $@ -d $(basename $@)
	$(RUN_PANDOC) -f gfm /dev/null -L $< -M folder=$(basename $@) -o /dev/null -t plain
	rm $@ && cd $(basename $@) && $(ZIPPER) -qrD ../$(@F) .

# ---- For autograder/tests/slides_test.c, which asks for these as shell variables ----

.PHONY: slide-test-tools
slide-test-tools:
	@echo "unzip=$(UNZIPPER) build_deck='env $(READ_DECK) $(HTML_DECK)'"
endif
