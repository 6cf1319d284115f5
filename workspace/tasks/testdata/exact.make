# Everything here can be known, so the bodies equal the output of make -n.
MODE ?= fast
SOURCES := $(wildcard src/*.c)
OBJECTS = $(SOURCES:.c=.o)
FLAGS = -a \
	-b # keeps the space before this
FLAGS += -$(MODE)
comma := ,
HASH := a\#b
ifeq ($(MODE),fast)
  LEVEL := 1
else ifneq "$(MODE)" "slow"
  LEVEL := 2
else
  LEVEL := 3
endif
define announce
	@echo start $(1)
	-echo end $(2)
endef
define generate
gen-$(1): ; echo generated $(1) $$@
endef
$(foreach n,x y,$(eval $(call generate,$(n))))

.PHONY: all one two
all: one two | gen-x
	echo $@ from $^ first $<

one: EXTRA := inherited
one: $(OBJECTS) gen-y
	echo $(FLAGS) $(HASH) $$HOME '#' $(LEVEL)
ifdef LEVEL
	echo $(if $(filter fast,$(MODE)),quick,long) \
	  continued
endif

	$(call announce,a$(comma)b,$(words $(OBJECTS)))

%.o: %.c
	echo compile $< $(@D) $(@F) $* $(EXTRA)

page.out: %.out: %.in
	echo static $< $@
two:: page.out
	echo $(sort b a b) $(addprefix -I,$(dir $(SOURCES))) $(subst .c,.h,$(notdir $(SOURCES)))
two:: ; echo $(word 2,a b c) $(wordlist 2,9,a b c) $(lastword a b) ${basename x.y} $(or ,z) $(and a,b) $(patsubst %.c,o/%,a.c b.d)
