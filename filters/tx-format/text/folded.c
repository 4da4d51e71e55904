/* Folded stacks, as FlameGraph and speedscope read them: `main;train;gemm 1500`. */
#include "text/calls.h"

static void
write_folded(struct rec *in, const struct format_options *options)
{
	struct calls calls = calls_read(in, options);
	struct buf path = {0};
	int64_t depth = 0;

	for (const struct call *call = calls.root->first_child; call;
	     call = calls_next(call, true)) {
		for (; depth >= call->depth; depth--)
			while (path.len && path.ptr[--path.len] != ';')
				;
		buf_add_char(&path, ';');
		display_put_safe(&path, call->name);
		depth++;
		if (!call->self)
			continue;
		out_str(str_after(buf_str(&path), 1));
		out_str(STR(" "));
		number_put_whole(&out_buf, call->self);
		out_line();
	}
	buf_free(&path);
	calls_free(&calls);
}

const struct writer folded_writer = {"folded", write_folded};
