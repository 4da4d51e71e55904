/* The names that AMD's profilers give the files of one run. */
#include "formats/amd/rocm-internal.h"
#include "input/path.h"
#include "mem.h"

/* Best first: a database has the most detail, and an export the least. */
enum { FORMAT_DATABASE, FORMAT_PARTS, FORMAT_CSV, FORMAT_PERFETTO, FORMAT_JSON };

/* In the order of reading: agents, process ids and counters are known before the kernels. */
static const char *const parts[] = {
	"agent_info",
	"hip_api_trace",
	"hsa_api_trace",
	"rccl_api_trace",
	"rocdecode_api_trace",
	"rocjpeg_api_trace",
	"marker_api_trace",
	"regions_trace",
	"region_trace",
	"counter_collection",
	"kernel_trace",
	"memory_copy_trace",
	"memory_allocation_trace",
	"scratch_memory_trace",
	"graph_launch_trace",
	"hip_event_trace",
};

static const char *const asides[] = {
	"domain_stats",
	"hip_api_stats",
	"hip_stats",
	"hsa_api_stats",
	"hsa_stats",
	"rccl_api_stats",
	"rocdecode_api_stats",
	"rocjpeg_api_stats",
	"marker_api_stats",
	"marker_stats",
	"kernel_stats",
	"memory_copy_stats",
	"memory_allocation_stats",
	"scratch_memory_stats",
	"pc_sampling_host_trap",
	"pc_sampling_stochastic",
};

/* rocprof v2 puts the run's name last. The file with most detail precedes those that repeat it. */
static const char *const v2_parts[] = {
	"results",     "hip_api_trace", "hsa_api_trace",
	"roctx_trace", "hcc_ops_trace", "async_copy_trace",
};

static const struct {
	const char *ending;
	int format;
} wholes[] = {
	{".db", FORMAT_DATABASE},      {".rpd", FORMAT_DATABASE},   {".csv", FORMAT_CSV},
	{".pftrace", FORMAT_PERFETTO}, {".proto", FORMAT_PERFETTO}, {".json", FORMAT_JSON},
};

static bool
is_rocprof(const struct reader *reader)
{
	return reader == &rocprof_csv_reader || reader == &rocprof_db_reader;
}

/* rocprofv3 and rocprofiler-systems have names of their own. */
static bool
wrote_named_run(const struct reader *reader)
{
	return is_rocprof(reader) || reader == &rocpd_reader;
}

/* rocprof and rocmProfileData take any name, and change its ending for each format. */
static bool
wrote_any_run(const struct reader *reader)
{
	return is_rocprof(reader) || reader == &rpd_reader;
}

/* Takes `word` off the end of a stem that is that word, or PREFIX_word. */
static bool
take_word(struct str *stem, const char *word)
{
	struct str rest = {stem->ptr, stem->len - strlen(word)};

	if (!str_ends(*stem, word) || (rest.len && !str_ends(rest, "_")))
		return false;
	*stem = rest;
	return true;
}

static bool
is_part(struct str stem, struct run_member *member)
{
	for (size_t i = 0; i < LENGTH(parts) + LENGTH(asides); i++) {
		if (!take_word(&stem, i < LENGTH(parts) ? parts[i] : asides[i - LENGTH(parts)]))
			continue;
		member->run = stem;
		member->role = i > 0 && i < LENGTH(parts) ? RUN_PART : RUN_ASIDE;
		member->format = FORMAT_PARTS;
		member->part = (int)i;
		return true;
	}
	return false;
}

static bool
is_v2_part(const char *path, struct str stem, struct run_member *member)
{
	for (size_t i = 0; i < LENGTH(v2_parts); i++) {
		size_t len = strlen(v2_parts[i]);

		if (!str_starts(stem, v2_parts[i]) || !str_starts(str_after(stem, len), "_"))
			continue;
		member->run = str_after(stem, len);
		/* Anything may be called results, so that name must not promise a trace. */
		member->role = i ? RUN_PART : RUN_ASIDE;
		member->format = FORMAT_PARTS;
		member->part = (int)i;
		member->prefix_len = (size_t)(stem.ptr - path) + stem.len;
		return true;
	}
	return false;
}

static void
name_whole(struct str stem, struct run_member *member)
{
	member->role = RUN_WHOLE;
	/* rocprofiler-systems writes rocpd-PID.db beside perfetto-trace-PID.proto. */
	if (str_starts(stem, "rocpd-") || str_starts(stem, "perfetto-trace-")) {
		stem = str_after(stem, strlen(stem.ptr[0] == 'r' ? "rocpd" : "perfetto-trace"));
	} else if (!take_word(&stem, "results")) {
		/* The CSV of this name is taken for one of rocprof v2. */
		if (str_starts(stem, "results_"))
			stem = str_after(stem, strlen("results"));
		else
			stem.len += strlen(".");
		member->replaces_copies = wrote_any_run;
	}
	member->run = stem;
}

bool
rocm_in_run(const char *path, struct run_member *member)
{
	struct str name = path_uncompressed(path_base(path));

	for (size_t i = 0; i < LENGTH(wholes); i++) {
		if (!str_ends(name, wholes[i].ending))
			continue;
		name.len -= strlen(wholes[i].ending);
		*member = (struct run_member){.format = wholes[i].format,
		                              .replaces_copies = wrote_named_run};
		bool is_csv = wholes[i].format == FORMAT_CSV;

		if (!is_csv || !is_part(name, member)) {
			if (is_csv && is_v2_part(path, name, member))
				return true;
			name_whole(name, member);
		}
		/* Without the underscore, or without the slash if there is no prefix. */
		member->prefix_len = MAX((size_t)(name.ptr - path) + member->run.len, 1) - 1;
		return true;
	}
	return false;
}

/* Its other tables are the passes that this one joins, in each of which every kernel ran again. */
bool
rocm_claim_workload(const char *path, struct claim *claim)
{
	const char *joined = path_join(&claim->arena, path, "pmc_perf.csv");

	if (!path_exists(joined) || !path_exists(path_join(&claim->arena, path, "sysinfo.csv")))
		return false;
	claim->add(claim, joined, NULL);
	return true;
}
