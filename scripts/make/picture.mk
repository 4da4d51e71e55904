# The README's picture. It is committed, so that it shows before anything is built.
.PHONY: picture

PICTURE ?= man/timeline.svg

picture: all $(SAMPLE)
	$(WITH_COMMANDS); trace-dump $(SAMPLE) | \
		trace-window --start-marker 'ProfilerStep#3' --end-marker 'ProfilerStep#5' -z | \
		trace-where 'has(class)' | \
		tx-format -t timeline --width 1000 --title 'Two training steps; the second waits for data' \
		>$(BUILD)/timeline.svg
	mv $(BUILD)/timeline.svg $(PICTURE)
