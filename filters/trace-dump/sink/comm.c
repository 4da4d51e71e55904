#include "sink/comm.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "mem.h"
#include "text/json.h"

#define MOST_REMEMBERED ((size_t)1 << 20)
#define WORD_EDGE ' '

/*
 * A phrase starts at the start of a word. A space stands for the edge of a word, and other edges
 * are passed over: "allreduce" finds all_reduce and AllReduce, but "deep ep" does not find deepep.
 */
static const char *const comm_phrases[] = {
	/* Vendors' libraries, and Microsoft's. */
	"nccl", "rccl", "msccl", "oneccl", "hccl", "cncl", "mccl ",
	/* Serving engines, compilers and PyTorch's symmetric memory name the collective. */
	"allreduce", "allgather", "reducescatter", "alltoall", "cross device reduce",
	"quickreduce ", "symmetric memory ", "multimem ", "multi gpu barrier",
	/* Experts' dispatch and combine: DeepEP, MoRI, TensorRT-LLM, Perplexity's, Mooncake. */
	"deep ep ", "dpsk ep ", "hybrid ep ", "ep dispatch", "ep combine", "a2a dispatch",
	"a2a combine", "mooncake dispatch ", "mooncake combine ",
	/* Transformer Engine. */
	"userbuffers ", "kuserbuffers ",
	/* NVSHMEM and its kin, whose collectives do not bear its name. */
	"nvshmem", "rocshmem", "barrier on stream ", "barrier all on stream ", "sync on stream ",
	"sync all on stream ", "broadcast on stream ", "fcollect on stream ", "rdxn on stream ",
	NULL};

/* These reduce among the threads of one device. */
static const char *const local_phrases[] = {"block allreduce", "warp allreduce", NULL};

static bool
starts_word(struct str name, size_t at)
{
	const unsigned char *c = (const unsigned char *)name.ptr + at;

	if (!at || !isalnum(c[-1]) || !isdigit(c[-1]) != !isdigit(*c))
		return true;
	return isupper(*c) && (islower(c[-1]) || (at + 1 < name.len && islower(c[1])));
}

/* Appends the words of a name in lower case, each after an edge. */
static void
add_words(struct buf *words, struct str name)
{
	for (size_t i = 0; i < name.len; i++) {
		if (!isalnum((unsigned char)name.ptr[i]))
			continue;
		if (starts_word(name, i))
			buf_add_char(words, WORD_EDGE);
		buf_add_char(words, (char)tolower((unsigned char)name.ptr[i]));
	}
}

/* A mangled name gives the length before each identifier. */
static void
add_mangled_words(struct buf *words, struct str name)
{
	while (name.len) {
		size_t len = 0;

		if (!isdigit((unsigned char)*name.ptr))
			name = str_after(name, 1);
		for (; name.len && isdigit((unsigned char)*name.ptr); name = str_after(name, 1))
			len = MIN(len * 10 + (size_t)(*name.ptr - '0'), name.len - 1);
		add_words(words, (struct str){name.ptr, len});
		name = str_after(name, len);
	}
}

static bool
starts_with_phrase(const char *words, const char *phrase)
{
	for (; *phrase; phrase++, words++) {
		words += *words == WORD_EDGE && *phrase != WORD_EDGE;
		if (*words != *phrase)
			return false;
	}
	return true;
}

static bool
has_phrase(const char *words, const char *const *phrases)
{
	for (const char *edge = words; (edge = strchr(edge, WORD_EDGE)); edge++)
		for (const char *const *phrase = phrases; *phrase; phrase++)
			if (edge[1] == **phrase && starts_with_phrase(edge + 1, *phrase))
				return true;
	return false;
}

static bool
communicates(struct str kernel)
{
	struct buf words = {0};

	(str_starts(kernel, "_Z") ? add_mangled_words : add_words)(&words, kernel);
	buf_add_char(&words, WORD_EDGE);
	const char *text = buf_cstr(&words);
	/* Inductor names a kernel after the collective whose buffer it prepares. */
	bool found = has_phrase(text, comm_phrases) && !has_phrase(text, local_phrases) &&
	             strncasecmp(kernel.ptr, "triton_", MIN(kernel.len, 7)) != 0;

	buf_free(&words);
	return found;
}

bool
comm_is_kernel(struct table *answers, struct str kernel)
{
	bool fresh;

	if (answers->arena.total > MOST_REMEMBERED)
		table_free(answers);
	bool *answer = table_get(answers, kernel, &fresh);

	if (fresh)
		*answer = communicates(kernel);
	return *answer;
}

const char *
comm_collective(struct str name)
{
	/* A word stands before those that it contains. */
	static const char *const words[][2] = {
		{"allreduce", "all_reduce"},
		{"allgather", "all_gather"},
		{"reducescatter", "reduce_scatter"},
		{"alltoall", "all_to_all"},
		{"broadcast", "broadcast"},
		{"barrier", "barrier"},
		{"fcollect", "all_gather"},
		{"crossdevicereduce", "all_reduce"},
		{"sendrecv", "send_recv"},
		{"send", "send"},
		{"recv", "recv"},
		{"receive", "recv"},
		{"reduce", "reduce"},
		{"gather", "gather"},
		{"scatter", "scatter"},
	};
	char letters[128];
	size_t len = 0;

	for (size_t i = 0; i < name.len && len < sizeof letters - 1; i++)
		if (isalpha((unsigned char)name.ptr[i]))
			letters[len++] = (char)(name.ptr[i] | 0x20);
	letters[len] = '\0';
	for (size_t i = 0; i < LENGTH(words); i++)
		if (strstr(letters, words[i][0]))
			return words[i][1];
	return NULL;
}

const char *
comm_kernel_collective(struct str kernel)
{
	const char *collective = comm_collective(kernel);

	/* NCCL runs other collectives in its SendRecv kernel, and oneCCL in its reduce kernels. */
	if (!collective || strcmp(collective, "send_recv") == 0 ||
	    (strcmp(collective, "reduce") == 0 && str_starts(kernel, "oneccl")))
		return NULL;
	return collective;
}

void
comm_add_group(struct buf *args, struct str name)
{
	json_key(args, STR("group"));
	buf_printf(args, "\"g%012" PRIx64 "\"", table_hash(name) >> 16);
}
