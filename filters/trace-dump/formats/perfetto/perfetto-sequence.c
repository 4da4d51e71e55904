/* Sequences: what one writer's packets have interned or made the default. */
#include "formats/perfetto/perfetto-internal.h"
#include "mem.h"

#define LONGEST_BORROWED 8192
#define MOST_BORROWED_BYTES ((size_t)256 * 1024)

void
perfetto_start_sequences(struct perfetto *perfetto)
{
	pthread_rwlock_init(&perfetto->lending, NULL);
	perfetto->sequences = TABLE_OF(struct sequence);
	perfetto->recent_texts = mem_alloc(RECENT_TEXTS * sizeof *perfetto->recent_texts);
}

/* The reader's sequence with this id, or NULL. The caller holds the reader's lock. */
static const struct sequence *
lender(const struct perfetto *scout, uint64_t id)
{
	return table_find(&scout->reader->sequences, KEY_OF(id));
}

/*
 * NULL unless the reader has the text now, in the edition of all that the scout has borrowed from
 * this sequence. A scout neither waits for the lock nor allocates under it, since that can fail.
 */
static struct interned_text *
borrow(struct perfetto *scout, struct str key)
{
	struct sequence *own = scout->sequence;
	char copy[LONGEST_BORROWED];
	struct str text = {0};

	if (pthread_rwlock_tryrdlock(&scout->reader->lending) != 0)
		return NULL;
	const struct sequence *theirs = lender(scout, own->id);
	const struct interned_text *found = theirs ? table_find(&theirs->interned, key) : NULL;

	if (found && found->text.len <= sizeof copy &&
	    (!own->edition || own->edition == theirs->edition)) {
		text = (struct str){memcpy(copy, found->text.ptr, found->text.len),
		                    found->text.len};
		own->edition = theirs->edition;
	}
	pthread_rwlock_unlock(&scout->reader->lending);
	if (!text.ptr || scout->borrowed_bytes > 2 * MOST_BORROWED_BYTES)
		return NULL;
	struct interned_text *kept = table_get(&own->interned, key, NULL);

	kept->text = arena_keep(&own->texts, text);
	scout->borrowed_bytes += 2 * sizeof *kept + text.len;
	return kept;
}

struct interned_text *
perfetto_recall(struct perfetto *perfetto, struct recent_text *recent, enum interned kind,
                uint64_t iid)
{
	const struct sequence *sequence = perfetto->sequence;
	const uint64_t key[] = {kind, iid};

	*recent = (struct recent_text){sequence->generation, kind, iid,
	                               table_find(&sequence->interned, KEY_OF(key))};
	if (!recent->found && perfetto->reader)
		recent->found = borrow(perfetto, KEY_OF(key));
	if (recent->found)
		return recent->found;
	perfetto_repair(perfetto, "an interned string was never defined; it was read as empty");
	recent->kind = 0;
	return NULL;
}

static void
intern(struct perfetto *perfetto, struct str key, struct str text)
{
	struct sequence *sequence = perfetto->sequence;

	pthread_rwlock_wrlock(&perfetto->lending);
	struct interned_text *known = table_get(&sequence->interned, key, NULL);
	bool replaces = known->text.ptr && !str_eq(known->text, text);

	if (replaces)
		sequence->edition = ++perfetto->generations;
	if (replaces || !known->text.ptr)
		*known = (struct interned_text){.text = arena_keep(&sequence->texts, text)};
	pthread_rwlock_unlock(&perfetto->lending);
}

static void
take_interned(struct perfetto *perfetto, struct str data)
{
	struct proto message = proto_open(data, &perfetto->corrupt);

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

		intern(perfetto, KEY_OF(key), text);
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
	sequence->generation = ++perfetto->generations;
	pthread_rwlock_wrlock(&perfetto->lending);
	table_free(&sequence->interned);
	arena_free(&sequence->texts);
	/* A scout's is that of its reader, from the first text that it borrows. */
	sequence->edition = perfetto->reader ? 0 : sequence->generation;
	pthread_rwlock_unlock(&perfetto->lending);
	sequence->default_clock = sequence->default_track = 0;
	sequence->default_counters[0].count = sequence->default_counters[1].count = 0;
}

void
perfetto_switch_sequence(struct perfetto *perfetto, uint64_t id)
{
	perfetto->sequence = table_find(&perfetto->sequences, KEY_OF(id));
	if (perfetto->sequence)
		return;
	pthread_rwlock_wrlock(&perfetto->lending);
	perfetto->sequence = table_get(&perfetto->sequences, KEY_OF(id), NULL);
	perfetto->sequence->id = id;
	perfetto->sequence->interned = TABLE_OF(struct interned_text);
	pthread_rwlock_unlock(&perfetto->lending);
	if (perfetto->reader) {
		clear_sequence(perfetto, perfetto->sequence);
		perfetto->borrowed_bytes += 2 * sizeof(struct sequence);
	}
}

void
perfetto_enter_sequence(struct perfetto *perfetto, const struct packet *packet)
{
	uint64_t id = (uint64_t)perfetto->machine << 32 | (uint32_t)packet->sequence;

	if (!perfetto->sequence || perfetto->sequence->id != id)
		perfetto_switch_sequence(perfetto, id);
	struct sequence *sequence = perfetto->sequence;

	if (packet->flags & STATE_CLEARED)
		clear_sequence(perfetto, sequence);
	sequence->valid = packet->flags & STATE_CLEARED || (sequence->valid && !packet->lost);
	if (packet->defaults.ptr)
		take_defaults(perfetto, packet->defaults);
	if (packet->interned.ptr && sequence->valid)
		take_interned(perfetto, packet->interned);
}

static void
free_sequences(struct perfetto *perfetto)
{
	for (size_t i = 0; i < perfetto->sequences.count; i++) {
		struct sequence *sequence = perfetto->sequences.values[i];

		clear_sequence(perfetto, sequence);
		mem_free(sequence->default_counters[0].values);
		mem_free(sequence->default_counters[1].values);
	}
	pthread_rwlock_wrlock(&perfetto->lending);
	table_free(&perfetto->sequences);
	pthread_rwlock_unlock(&perfetto->lending);
	perfetto->sequence = NULL;
	perfetto->borrowed_bytes = 0;
}

static bool
is_outdated(struct perfetto *scout, const struct sequence *own)
{
	if (pthread_rwlock_tryrdlock(&scout->reader->lending) != 0)
		return false;
	const struct sequence *theirs = lender(scout, own->id);
	bool outdated = theirs && theirs->edition != own->edition;

	pthread_rwlock_unlock(&scout->reader->lending);
	return outdated;
}

void
perfetto_forget_borrowed(struct perfetto *scout)
{
	if (scout->borrowed_bytes > MOST_BORROWED_BYTES)
		free_sequences(scout);
	for (size_t i = 0; i < scout->sequences.count; i++)
		if (is_outdated(scout, scout->sequences.values[i]))
			clear_sequence(scout, scout->sequences.values[i]);
}

void
perfetto_finish_sequences(struct perfetto *perfetto)
{
	free_sequences(perfetto);
	mem_free(perfetto->recent_texts);
}
