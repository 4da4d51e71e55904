/* Counter samples, of counter events and beside other events. */
#include <math.h>

#include "formats/perfetto/perfetto-internal.h"
#include "mem.h"
#include "text/text.h"

/* A counter's descriptor may follow its samples, so its name and multiplier are applied last. */
static bool
amend_counter(struct event *event)
{
	const struct descriptor *descriptor = event->track->note;
	struct buf *name = &descriptor->perfetto->text, *value = &descriptor->perfetto->value;
	struct number number;

	if (event->kind != KIND_COUNTER)
		return true;
	name->len = value->len = 0;
	text_put_field(name, event->track->name);
	event->name = buf_str(name);
	if (descriptor->multiplier != 1 && number_parse(event->value, &number)) {
		if (number.is_real ||
		    __builtin_mul_overflow(number.whole, descriptor->multiplier, &number.whole))
			number =
				number_real(number_double(number) * (double)descriptor->multiplier);
		if (!number.is_real || isfinite(number.real))
			number_put(value, number);
		event->value = buf_str(value);
	}
	return descriptor->is_counter;
}

void
perfetto_put_counter(struct perfetto *perfetto, uint64_t uuid, int64_t ts, struct number value)
{
	struct event event = {
		.kind = KIND_COUNTER, .ts = ts, .track = perfetto_track(perfetto, uuid)};
	struct descriptor *descriptor = event.track->note;

	if (descriptor->incremental) {
		if (descriptor->sum_generation == perfetto->sequence->generation)
			value = number_add(descriptor->sum, value);
		descriptor->sum_generation = perfetto->sequence->generation;
		descriptor->sum = value;
	}
	perfetto->value.len = 0;
	if (value.is_real && !isfinite(value.real))
		sink_repair(perfetto->out, NOT_FINITE);
	else
		number_put(&perfetto->value, value);
	event.value = buf_str(&perfetto->value);
	event.category = buf_str(&perfetto->category);
	event.track->amend = amend_counter;
	sink_put(perfetto->out, &event);
}

void
perfetto_put_extra_counters(struct perfetto *perfetto, int64_t ts)
{
	for (size_t real = 0; real < 2; real++) {
		const struct numbers *values = &perfetto->counter_values[real],
				     *tracks = &perfetto->counters[real];

		if (!tracks->count)
			tracks = &perfetto->sequence->default_counters[real];
		for (size_t i = 0; i < MIN(values->count, tracks->count); i++)
			perfetto_put_counter(perfetto, tracks->values[i], ts,
			                     real ? number_real(proto_double(values->values[i]))
			                          : number_whole((int64_t)values->values[i]));
	}
}
