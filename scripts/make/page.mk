# The style and the script of tx-format's page. They are compiled in, so no copy can lack them.
.PHONY: lint-page

PAGE_ASSETS = filters/tx-format/page/assets
PAGE_STYLE = $(PAGE_ASSETS)/page.css
# They become one script, in this order.
PAGE_SCRIPT = $(patsubst %,$(PAGE_ASSETS)/%.js,common tables timeline-data timeline-draw timeline flame links page)

c_array = echo 'const unsigned char $1[] = {' && od -An -v -tu1 $2 | sed 's/[0-9][0-9]*/&,/g' && echo '0};'

$(BUILD)/obj/page-assets.c: $(PAGE_STYLE) $(PAGE_SCRIPT)
	@mkdir -p $(@D)
	@{ $(call c_array,page_style,$(PAGE_STYLE)) && $(call c_array,page_script,$(PAGE_SCRIPT)); } >$@

$(BUILD)/obj/page-assets.o: $(BUILD)/obj/page-assets.c | $(AFTER_DEPS)
	$(CC) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(BUILD)/libexec/tx-format: $(BUILD)/obj/page-assets.o

# A node that is not Debian's must be told where Debian keeps the modules.
WITH_NODE_MODULES = NODE_PATH=/usr/share/nodejs:/usr/lib/nodejs

lint: lint-page
lint-page:
	$(WITH_NODE_MODULES) eslint -f unix --max-warnings 0 $(PAGE_SCRIPT) tests/lib/lint-css.js
	$(WITH_NODE_MODULES) node tests/lib/lint-css.js $(PAGE_STYLE)
