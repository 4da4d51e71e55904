/*
 * Keeps static commands from loading modules, since those of another machine's glibc can crash
 * them. The linker's --wrap sends the calls here.
 */
#include <stddef.h>

void *refuse_module(const char *file, int mode) __asm__("__wrap_dlopen");

void *
refuse_module(const char *file, int mode)
{
	(void)file, (void)mode;
	return NULL;
}
