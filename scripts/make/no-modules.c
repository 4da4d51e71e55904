/*
 * Keeps static commands from loading modules. Those of another machine's glibc can crash them, and
 * iconv needs one for UTF-16. The linker's --wrap sends the calls here.
 */
#include <errno.h>
#include <iconv.h>
#include <stddef.h>

void *refuse_module(const char *file, int mode) __asm__("__wrap_dlopen");
iconv_t refuse_converter(const char *to, const char *from) __asm__("__wrap_iconv_open");

void *
refuse_module(const char *file, int mode)
{
	(void)file, (void)mode;
	return NULL;
}

iconv_t
refuse_converter(const char *to, const char *from)
{
	(void)to, (void)from;
	errno = ENOTSUP;
	return (iconv_t)-1; /* NOLINT(performance-no-int-to-ptr): iconv defines it so */
}
