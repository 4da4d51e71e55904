/* The sections of a report, and the order of its frames. */
#include "base/units.h"
#include "formats/nvidia/nsys-rep-internal.h"
#include "formats/nvidia/nvidia-internal.h"
#include "input/warning.h"
#include "mem.h"

#define MAGIC "NVIDIA Tegra Profiler Report "
#define END_MARK "U3w[END]"
#define FRAMES_MARK "QDTEXT00"
#define FOOTER (sizeof(uint64_t) + sizeof END_MARK - 1)
#define MOST_STRINGS ((size_t)1 << 24)
#define NEWEST_YEAR 2026
#define NEWEST_RELEASE 3

enum section { FRAMES, OFFSETS, CLOCKS, SECTIONS };

static bool
probe(struct input *in)
{
	return str_starts(input_peek(in, sizeof MAGIC), MAGIC);
}

/* The version is like 2025@5@1@121-255136380782v0, or just 1 up to 2023.3. */
static void
check_version(struct input *in)
{
	struct str rest = str_after(input_peek(in, 2 * sizeof MAGIC), strlen(MAGIC));
	int64_t year = 0, release = 0;

	num_int(units_take_digits(&rest), &year);
	if (units_take(&rest, '@'))
		num_int(units_take_digits(&rest), &release);
	if (year > NEWEST_YEAR || (year == NEWEST_YEAR && release > NEWEST_RELEASE))
		warning_tell(
			(struct warning){.kind = WARNING_DOUBTFUL, .file = in->name},
			"reports from versions after %d.%d may differ; compare the result with "
			"that of the SQLite export",
			NEWEST_YEAR, NEWEST_RELEASE);
}

static bool
find_contents(struct report *report, struct extent *contents)
{
	struct str footer;

	contents->end = report->size - FOOTER;
	if (!report_read(report, (struct extent){contents->end, report->size}, &footer))
		return false;
	if (!str_ends(footer, END_MARK)) {
		report->file.in->place = report->size;
		input_fail(report->file.in,
		           "the report is cut off: it lacks its end, which holds all its names");
		return false;
	}
	memcpy(&contents->at, footer.ptr, sizeof contents->at);
	return contents->at <= contents->end ||
	       report_fail(report, "the table of contents lies outside the file");
}

static bool
find_sections(struct report *report, struct extent sections[SECTIONS])
{
	enum { NAME = 1, OFFSET, SIZE };
	static const char *const names[SECTIONS] = {"Raw Sampling Data", "Sampling Data Offsets",
	                                            "Time Conversion Data"};
	struct extent contents;
	struct str bytes;
	struct field entry;

	if (!find_contents(report, &contents) || !report_read(report, contents, &bytes))
		return false;
	for (struct proto list = proto_open(bytes, &report->corrupt); proto_next(&list, &entry);) {
		if (entry.number != 1)
			continue;
		struct str name = proto_find(entry.bytes, NAME, &report->corrupt).bytes;
		uint64_t offset = proto_find(entry.bytes, OFFSET, &report->corrupt).value;
		uint64_t size = proto_find(entry.bytes, SIZE, &report->corrupt).value;

		if (offset > report->size || size > report->size - offset)
			return report_fail(report, "a section lies outside the file");
		for (size_t i = 0; i < SECTIONS; i++)
			if (str_is(name, names[i]))
				sections[i] = (struct extent){offset, offset + size};
	}
	return report_is_sound(report) &&
	       ((sections[FRAMES].end - sections[FRAMES].at >= strlen(FRAMES_MARK) &&
	         sections[OFFSETS].end) ||
	        report_fail(report, "the report has no section of events"));
}

/* Parts the frames at that of the strings. */
static bool
split_frames(struct report *report, const struct extent sections[SECTIONS], struct extent *front,
             struct extent *back)
{
	enum { COMPRESSION = 1, STRINGS_AT };
	uint64_t start = sections[FRAMES].at + strlen(FRAMES_MARK);
	struct str bytes;

	if (!report_read(report, (struct extent){sections[FRAMES].at, start}, &bytes))
		return false;
	if (!str_is(bytes, FRAMES_MARK))
		return report_fail(report, "the section of events is of an unknown layout");
	if (!report_read(report, sections[OFFSETS], &bytes))
		return false;
	uint64_t offset = proto_find(bytes, STRINGS_AT, &report->corrupt).value;

	if (!str_is(proto_find(bytes, COMPRESSION, &report->corrupt).bytes, "lz4"))
		return report_fail(report, "the events are not compressed with lz4");
	if (offset >= sections[FRAMES].end - start)
		return report_fail(report, "the strings lie outside their section");
	*front = (struct extent){start, start + offset};
	*back = (struct extent){start + offset, sections[FRAMES].end};
	return report_is_sound(report);
}

/* A string's id is its place among them. */
static bool
read_strings(struct report *report, struct extent *back)
{
	enum { STRING = 1 };
	struct str frame;
	struct field field;
	size_t cap = 0;

	if (!report_packed_frame(report, back, &report->string_frame, &frame))
		return false;
	for (struct proto list = proto_open(frame, &report->corrupt); proto_next(&list, &field);) {
		if (field.number != STRING || field.type != WIRE_BYTES)
			continue;
		if (report->string_count == MOST_STRINGS)
			return report_fail(report, "the report has more than %zu strings",
			                   MOST_STRINGS);
		MEM_ROOM(report->strings, report->string_count, cap);
		report->strings[report->string_count++] = (struct report_string){
			(uint32_t)(field.bytes.ptr - report->string_frame.ptr),
			(uint32_t)field.bytes.len, 0};
	}
	return report_is_sound(report);
}

/* The rest of the first two frames is private, or not needed. */
static bool
read_start(struct report *report, struct extent *front, struct extent clocks)
{
	enum { CLOCK_OFFSETS = 16, START = 17 };
	struct str bytes;

	if (!report_plain_frame(report, front, &bytes))
		return false;
	struct field start = proto_find(bytes, START, &report->corrupt);
	struct field offsets = proto_find(bytes, CLOCK_OFFSETS, &report->corrupt);

	if (!report_is_sound(report) || (!offsets.number && !report_read(report, clocks, &bytes)))
		return false;
	if (start.number)
		sink_set_epoch(report->file.out,
		               offsets.number ? report_start_by_offsets(offsets.bytes, start.value,
		                                                        &report->corrupt)
		                              : report_start_by_conversions(bytes, start.value,
		                                                            &report->corrupt));
	return report_is_sound(report) && report_plain_frame(report, front, &bytes);
}

/* After the strings come the names of threads, if any, and then the target, which is private. */
static void
read_last_frames(struct report *report, struct extent *back)
{
	enum { ONLY_IN_TARGET = 10 };
	struct str frame;

	for (int count = 0; count < 2; count++) {
		if (!report_plain_frame(report, back, &frame))
			return;
		bool is_target = proto_find(frame, ONLY_IN_TARGET, &report->corrupt).number;

		if (!report_is_sound(report) || is_target)
			return;
		if (count == 0)
			report_read_thread_names(report, frame);
	}
	report_fail(report, "the last frames are not in the known order");
}

static void
read_frames(struct report *report)
{
	struct extent sections[SECTIONS] = {0}, front = {0}, back = {0};
	struct str frame;

	if (!find_sections(report, sections) || !split_frames(report, sections, &front, &back) ||
	    !read_strings(report, &back) || !read_start(report, &front, sections[CLOCKS]))
		return;
	while (front.at < front.end && report_packed_frame(report, &front, &report->frame, &frame))
		report_read_events(report, frame);
	report_finish_events(report);
	read_last_frames(report, &back);
}

static int
read_report(struct input *in, struct sink *out)
{
	struct report report = {.file = nsight_open(in, out)};

	if (!probe(in))
		return input_refuse(in, "is not an Nsight Systems report");
	check_version(in);
	report_open(&report);
	read_frames(&report);
	nsight_close(&report.file);
	report_close(&report);
	return *in->error ? -1 : 0;
}

const struct reader nsys_rep_reader = {.name = "nsys-rep",
                                       .endings = LIST(".qdrep"),
                                       .sure_endings = LIST(".nsys-rep"),
                                       .probe = probe,
                                       .read = read_report};
