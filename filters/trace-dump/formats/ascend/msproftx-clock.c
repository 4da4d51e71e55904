/* Ticks to Unix time, exactly, from the settings of the part that the ticks are in. */
#include <errno.h>
#include <inttypes.h>

#include "base/number.h"
#include "base/units.h"
#include "containers/json/json-mend.h"
#include "formats/ascend/msproftx-internal.h"
#include "input/path.h"
#include "input/warning.h"
#include "text/json.h"
#include "text/text.h"

#define NS_A_SECOND 1000000000
#define NO_CLOCK "; without it ticks cannot be turned into time"

struct settings {
	struct msproftx *file;
	const struct part *part;
	const char *path;
	struct buf text, scratch;
};

/* A device's files end in its number. */
static bool
load(struct settings *settings, const char *name)
{
	settings->scratch.len = 0;
	buf_printf(&settings->scratch,
	           settings->part->device == MSPROFTX_HOST ? "%s" : "%s.%" PRId64, name,
	           settings->part->device);
	settings->path = path_join(&settings->file->arena, settings->part->path,
	                           buf_cstr(&settings->scratch));
	return ascend_read_settings(settings->path, &settings->text) ||
	       msproftx_fail(settings->file, settings->path, "%s" NO_CLOCK, strerror(errno));
}

/* The profiler ends every line, but an editor may not, so a cut in the last one is not certain. */
static bool
load_lines(struct settings *settings, const char *name)
{
	if (!load(settings, name))
		return false;
	if (settings->text.len && !str_ends(buf_str(&settings->text), "\n"))
		warning_tell((struct warning){.kind = WARNING_DOUBTFUL, .file = settings->path},
		             "the last line is not ended; if it was cut off, all times are wrong");
	return true;
}

static bool
load_json(struct settings *settings, const char *name)
{
	return load(settings, name) &&
	       (json_starts_whole(&settings->text) ||
	        msproftx_fail(settings->file, settings->path, "cut off, or not JSON" NO_CLOCK));
}

static struct str
member(struct settings *settings, const char *path)
{
	return json_text(json_at_path(buf_str(&settings->text), str_from(path)),
	                 &settings->scratch);
}

/* The value of a `key: value` line. */
static struct str
line(const struct settings *settings, const char *key)
{
	struct str rest = buf_str(&settings->text), value, name;

	while (str_split(&rest, '\n', &value))
		if (str_split(&value, ':', &name) && value.ptr && str_is(text_trim(name), key))
			return text_trim(value);
	return STR("");
}

static bool
take(struct settings *settings, const char *key, struct str text, int shift, int64_t *value)
{
	return units_decimal(text, shift, value) ||
	       msproftx_fail(settings->file, settings->path, "%s is %s" NO_CLOCK, key,
	                     text.len ? "not a number that fits" : "missing");
}

static bool
take_member(struct settings *settings, const char *path, int shift, int64_t *value)
{
	return take(settings, path + 1, member(settings, path), shift, value);
}

static bool
take_line(struct settings *settings, const char *key, int64_t *value)
{
	return take(settings, key, line(settings, key), 0, value);
}

static bool
is_from_cann_9_1(struct str version)
{
	struct str word;
	int64_t major = 0, minor = 0;

	if (str_split(&version, '.', &word) && num_int(word, &major) &&
	    str_split(&version, '.', &word))
		num_int(word, &minor);
	return major > 9 || (major == 9 && minor >= 1);
}

/* A host with no frequency of its own counts nanoseconds. */
static bool
read_info(struct settings *settings, struct part *part, int64_t *host_hz)
{
	static const char frequency[] = ".CPU[0].Frequency";

	if (!load_json(settings, "info.json"))
		return false;
	part->pid = sink_keep(settings->file->out, member(settings, ".pid"));
	part->process = sink_keep(settings->file->out, member(settings, ".pid_name"));
	part->pairs_by_tag = is_from_cann_9_1(member(settings, ".cannVersion"));
	if (!str_is(json_at_path(buf_str(&settings->text), str_from(frequency)), "\"\"") &&
	    !take_member(settings, frequency, 6, host_hz))
		return false;
	part->clock.hz = *host_hz = *host_hz > 0 ? *host_hz : NS_A_SECOND;
	if (part->device == MSPROFTX_HOST)
		return true;
	return take_member(settings, ".DeviceInfo[0].hwts_frequency", 6, &part->clock.hz) &&
	       (part->clock.hz > 0 ||
	        msproftx_fail(settings->file, settings->path, "hwts_frequency is not above 0"));
}

static bool
read_clock(struct settings *settings, struct part *part)
{
	int64_t host_hz = 0, begin, begin_monotonic, monotonic = 0, lag = 0;
	bool on_host = part->device == MSPROFTX_HOST;

	if (!read_info(settings, part, &host_hz) || !load_json(settings, "start_info") ||
	    !take_member(settings, ".collectionTimeBegin", 3, &begin) ||
	    !take_member(settings, ".clockMonotonicRaw", 0, &begin_monotonic))
		return false;
	if (!on_host || host_hz != NS_A_SECOND) {
		if (!load_lines(settings, "host_start.log") ||
		    !take_line(settings, "clock_monotonic_raw", &monotonic) ||
		    (line(settings, "cntvct_diff").len &&
		     !take_line(settings, "cntvct_diff", &lag)) ||
		    (!on_host && !load_lines(settings, "dev_start.log")) ||
		    !take_line(settings, "cntvct", &part->clock.zero))
			return false;
	}
	int128 base = (int128)begin - begin_monotonic + monotonic +
	              number_divide((int128)lag * NS_A_SECOND, host_hz);

	part->clock.base = (int64_t)base;
	return base == part->clock.base ||
	       msproftx_fail(settings->file, part->path, "its clock starts past what 64 bits hold");
}

bool
msproftx_time(struct msproftx *file, struct part *part, int64_t *ticks)
{
	if (!part->described) {
		struct settings settings = {.file = file, .part = part};

		part->described = true;
		part->usable = read_clock(&settings, part);
		buf_free(&settings.text);
		buf_free(&settings.scratch);
	}
	if (!part->usable)
		return false;
	int128 time =
		part->clock.base +
		number_divide(((int128)*ticks - part->clock.zero) * NS_A_SECOND, part->clock.hz);

	if (time != (int64_t)time)
		return msproftx_fail(file, part->path,
		                     "tick %" PRId64 " is past what 64 bits of nanoseconds hold",
		                     *ticks);
	*ticks = (int64_t)time;
	return true;
}
