/* Sequences: what one writer's packets have interned or made the default. */
#include "formats/perfetto/perfetto-internal.h"
#include "mem.h"

void
perfetto_start_sequences(struct perfetto *perfetto)
{
	perfetto->sequences = TABLE_OF(struct sequence);
	perfetto->recent_texts = mem_alloc(RECENT_TEXTS * sizeof *perfetto->recent_texts);
}

struct interned_text *
perfetto_recall(struct perfetto *perfetto, struct recent_text *recent, enum interned kind,
                uint64_t iid)
{
	const struct sequence *sequence = perfetto->sequence;
	const uint64_t key[] = {kind, iid};

	*recent = (struct recent_text){sequence->generation, kind, iid,
	                               table_find(&sequence->interned, KEY_OF(key))};
	if (recent->found)
		return recent->found;
	sink_repair(perfetto->out, "an interned string was never defined; it was read as empty");
	recent->kind = 0;
	return NULL;
}

static void
take_interned(struct perfetto *perfetto, struct str data)
{
	struct proto message = proto_open(data, &perfetto->corrupt);
	struct sequence *sequence = perfetto->sequence;

	for (struct field field; proto_next(&message, &field);) {
		bool whole = field.number == INTERNED_GPU_CONTEXT ||
		             field.number == INTERNED_GPU_LABEL || field.number == INTERNED_KERNEL;

		if (field.number == INTERNED_GPU_COUNTERS)
			perfetto_intern_gpu_counters(perfetto, field.bytes);
		if (field.number > INTERNED_ARG_NAME && field.number != INTERNED_ARG_STRING &&
		    field.number != INTERNED_LAUNCH_ARG_NAME && !whole)
			continue;
		const uint64_t key[] = {field.number,
		                        proto_find(field.bytes, 1, &perfetto->corrupt).value};
		struct str text =
			whole ? field.bytes : proto_find(field.bytes, 2, &perfetto->corrupt).bytes;
		struct interned_text *known = table_get(&sequence->interned, KEY_OF(key), NULL);

		if (!known->text.ptr || !str_eq(known->text, text))
			*known = (struct interned_text){.text = arena_keep(&sequence->texts, text)};
	}
}

static void
take_defaults(struct perfetto *perfetto, struct str defaults)
{
	struct sequence *sequence = perfetto->sequence;
	struct proto message =
		proto_open(proto_find(defaults, 11, &perfetto->corrupt).bytes, &perfetto->corrupt);

	sequence->default_clock = proto_find(defaults, 58, &perfetto->corrupt).value;
	sequence->default_track = sequence->default_counters[0].count =
		sequence->default_counters[1].count = 0;
	for (struct field field; proto_next(&message, &field);) {
		if (field.number == 11)
			sequence->default_track = field.value;
		else if (field.number == 31 || field.number == 45)
			perfetto_add_numbers(perfetto,
			                     &sequence->default_counters[field.number == 45],
			                     &field, WIRE_VARINT);
	}
}

static void
clear_sequence(struct perfetto *perfetto, struct sequence *sequence)
{
	table_free(&sequence->interned);
	arena_free(&sequence->texts);
	sequence->default_clock = sequence->default_track = 0;
	sequence->default_counters[0].count = sequence->default_counters[1].count = 0;
	sequence->generation = ++perfetto->generations;
}

void
perfetto_enter_sequence(struct perfetto *perfetto, const struct packet *packet)
{
	uint64_t id = (uint64_t)perfetto->machine << 32 | (uint32_t)packet->sequence;

	if (!perfetto->sequence || perfetto->sequence->id != id) {
		perfetto->sequence = table_get(&perfetto->sequences, KEY_OF(id), NULL);
		perfetto->sequence->id = id;
		perfetto->sequence->interned.value_size = sizeof(struct interned_text);
	}
	struct sequence *sequence = perfetto->sequence;

	if (packet->flags & STATE_CLEARED)
		clear_sequence(perfetto, sequence);
	sequence->valid = packet->flags & STATE_CLEARED || (sequence->valid && !packet->lost);
	if (packet->defaults.ptr)
		take_defaults(perfetto, packet->defaults);
	if (packet->interned.ptr && sequence->valid)
		take_interned(perfetto, packet->interned);
}

void
perfetto_finish_sequences(struct perfetto *perfetto)
{
	for (size_t i = 0; i < perfetto->sequences.count; i++) {
		struct sequence *sequence = perfetto->sequences.values[i];

		clear_sequence(perfetto, sequence);
		mem_free(sequence->default_counters[0].values);
		mem_free(sequence->default_counters[1].values);
	}
	table_free(&perfetto->sequences);
	mem_free(perfetto->recent_texts);
}
