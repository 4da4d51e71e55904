# make install, make uninstall   under $(DESTDIR)$(PREFIX)
.PHONY: install uninstall

# Only the sample trace needs Python, so a machine without it installs all but that.
SAMPLE_IF_POSSIBLE := $(if $(AFTER_DEPS)$(shell command -v $(PYTHON)),$(SAMPLE))
INSTALLED = $(COMMANDS) $(LIBEXEC) $(wildcard man/*.[157] scripts/*.mk README.md) LICENSE $(SAMPLE_IF_POSSIBLE)

# The environment carries any name whole, which a recipe's text would not.
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export DESTDIR := $(DESTDIR)

install: all $(SAMPLE_IF_POSSIBLE)
	@sh scripts/make/install.sh install $(INSTALLED)

uninstall:
	@sh scripts/make/install.sh uninstall
