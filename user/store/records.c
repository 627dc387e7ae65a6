// SPDX-License-Identifier: GPL-2.0-only
#include <stdint.h>

#include "store/event_samples.h"
#include "store/event_table.h"
#include "store/breaks.h"
#include "store/chunks.h"
#include "store/file_uses.h"
#include "store/hardware.h"
#include "store/records.h"
#include "util/arena.h"

/* A record may end early: the fields that it leaves out are zero. */
static inline __attribute__((always_inline)) u64 field(struct cursor *in)
{
	return in->left ? cursor_short_varint(in) : 0;
}

/* One that a count has promised. */
static inline u64 counted_field(struct cursor *in)
{
	in->failed |= !in->left;
	return field(in);
}

static inline u32 field_below(struct cursor *in, u64 limit)
{
	u64 value = field(in);

	in->failed |= value >= limit;
	return value < limit ? value : 0;
}

static inline u32 field_u32(struct cursor *in)
{
	return field_below(in, 1ULL << 32);
}

static inline u32 field_string(const struct recording *rec, struct cursor *in)
{
	return field_below(in, rec->strings.count);
}

static u64 field_after(struct cursor *in, u64 *latest)
{
	return *latest += zigzag_decode(field(in));
}

static u32 field_pid(struct recording *rec, struct cursor *in)
{
	u64 pid = field_after(in, &rec->bases.pid);

	in->failed |= pid > UINT32_MAX;
	return pid;
}

static void load_info(struct recording *rec, struct cursor *in)
{
	struct info *info = vec_push(&rec->infos);

	info->key = field_string(rec, in);
	info->value = field_string(rec, in);
	/* Samples are counted as they are loaded, so this cannot wait. */
	if (!strcmp(recording_string(rec, info->key), "cut")) {
		char *rest;

		rec->cut_from = strtoull(recording_string(rec, info->value), &rest, 10);
		rec->cut_to = strtoull(rest, NULL, 10);
		in->failed |= rec->cut_to <= rec->cut_from;
	}
}

static void load_string(struct recording *rec, struct cursor *in)
{
	*vec_push(&rec->strings) = rec->text.count;
	bytes_append(&rec->text, in->at, in->left);
	*vec_push(&rec->text) = 0;
}

static void load_dso(struct recording *rec, struct cursor *in)
{
	struct dso *dso = vec_push(&rec->dsos);

	dso->path = field_string(rec, in);
	dso->build_id = field_string(rec, in);
	dso->flags = field_u32(in);
}

static void load_symbol(struct recording *rec, struct cursor *in)
{
	struct symbol *symbol = vec_push(&rec->symbols);

	symbol->dso = field_below(in, rec->dsos.count);
	symbol->name = field_string(rec, in);
	symbol->address = field(in);
}

static void load_symbol_name(struct recording *rec, struct cursor *in)
{
	struct symbol *symbol = &rec->symbols.at[field_below(in, rec->symbols.count)];

	symbol->name = field_string(rec, in);
	if (in->left) {
		struct frame *frame = &rec->frames.at[field_below(in, rec->frames.count)];

		frame->file = field_string(rec, in);
		frame->line = field_u32(in);
	}
}

static void load_frame(struct recording *rec, struct cursor *in)
{
	struct frame *frame = vec_push(&rec->frames);

	frame->symbol = rec->symbols.count - 1 - field_below(in, rec->symbols.count);
	frame->offset = field_u32(in);
	frame->file = field_string(rec, in);
	frame->line = field_u32(in);
	frame->flags = field_u32(in);
}

static void load_stacks(struct recording *rec, struct cursor *in)
{
	u32 back = field_below(in, rec->stacks.count), newest = rec->newest_frame_used;
	u32 count = rec->stacks.count, caller = back ? count - back : 0;
	struct stack *stacks = vec_reserve(&rec->stacks, in->left);
	struct cursor body = *in;

	for (; body.left; caller = count++) {
		u64 frame = cursor_varint(&body) ?: newest + 1;

		if (body.failed || frame >= rec->frames.count) {
			in->failed = true;
			return;
		}
		newest = MAX(newest, frame);
		stacks[count] = (struct stack){ caller, frame };
	}
	rec->stacks.count = count;
	rec->newest_frame_used = newest;
}

static void load_scope(struct recording *rec, struct cursor *in)
{
	u32 id = field_u32(in);
	u64 number = map_get(&rec->scope_index, id);

	if (!number) {
		struct scope *scope = vec_push(&rec->scopes);

		*scope = (struct scope){};
		*vec_push(&scope->levels) = 0;
		number = rec->scopes.count;
		map_set(&rec->scope_index, id, number);
	}
	rec->scopes.at[number - 1].name = field_string(rec, in);
}

static u32 field_scope(const struct recording *rec, struct cursor *in)
{
	u64 number = map_get(&rec->scope_index, field(in));

	in->failed |= !number;
	return number - 1;
}

static void load_scope_time(struct recording *rec, struct cursor *in)
{
	u32 index = field_scope(rec, in), count;
	struct scope *scope;

	if (in->failed)
		return;
	scope = &rec->scopes.at[index];
	scope->began = field(in);
	scope->elapsed_ns = field(in);
	in->failed |= (scope->began | scope->elapsed_ns) >> FORMAT_TIME_BITS != 0;
	count = field_below(in, FORMAT_MAX_LEVELS + 1);
	for (u32 k = 0; k < count && !in->failed; k++) {
		if (k == scope->levels.count)
			*vec_push(&scope->levels) = 0;
		scope->levels.at[k] += cursor_varint(in);
	}
}

/* Samples come before the checkpoint that labels their account. */
static struct account *account_with_id(struct recording *rec, u64 id)
{
	u64 number = map_get(&rec->account_index, id);

	if (!number) {
		*vec_push(&rec->accounts) = (struct account){ .label.id = id };
		number = rec->accounts.count;
		map_set(&rec->account_index, id, number);
	}
	return &rec->accounts.at[number - 1];
}

static struct account *field_account(struct recording *rec, struct cursor *in)
{
	return account_with_id(rec, field_after(in, &rec->bases.account));
}

static void load_account(struct recording *rec, struct cursor *in)
{
	struct account *account = field_account(rec, in);
	struct account_label label = { .id = account->label.id };

	label.scope = field_scope(rec, in);
	label.opened = field_after(in, &rec->bases.time);
	label.pid = field_pid(rec, in);
	label.tid = label.pid + zigzag_decode(field(in));
	label.cpu = field_u32(in);
	label.comm = field_string(rec, in);
	label.cgroup = field_string(rec, in);
	if (!in->failed && !account->labelled) {
		account->label = label;
		account->labelled = true;
	}
}

static void load_account_time(struct recording *rec, struct cursor *in)
{
	struct account *account = field_account(rec, in);
	struct weight gathered;

	gathered.wall_ns = field(in);
	gathered.cpu_ns = field(in);
	in->failed |= !account->labelled;
	if (in->failed)
		return;
	if (account->label.id >> 32 == ACCOUNT_ID_UNPLACED(0) >> 32)
		weight_add(&rec->scopes.at[account->label.scope].unplaced, gathered);
	else
		weight_add(&account->total, gathered);
	account->lost.wall_ns = field(in);
	account->lost.cpu_ns = field(in);
	rec->scopes.at[account->label.scope].cpu_ns += gathered.cpu_ns;
	rec->scopes.at[account->label.scope].wall_ns += gathered.wall_ns;
}

static void load_open_gap(struct recording *rec, struct cursor *in)
{
	u32 index = field_scope(rec, in);

	if (!in->failed)
		rec->scopes.at[index].open_gap_ns = field(in);
}

static void load_account_waits(struct recording *rec, struct cursor *in)
{
	struct account *account = field_account(rec, in);
	struct wplat_waits *waits;

	if (!recording_has_details(rec))
		return;
	account->waker = field_string(rec, in);
	account->waits = account->waits ?: arena_alloc(&rec->arena, sizeof(*waits));
	waits = memset(account->waits, 0, sizeof(*waits));
	waits->delay_ns = field(in);
	waits->longest_delay_ns = field(in);
	for (u64 i = 0, count = field(in); i < count && !in->failed; i++)
		waits->gap_ns[MIN(i, WPLAT_REASON_UNKNOWN)] += counted_field(in);
	for (u64 k = 0, count = field(in); k < count && !in->failed; k++)
		waits->delays[MIN(k, WPLAT_NR_DELAYS - 1)] += counted_field(in);
}

/* A time that is stored as one more than its distance back, or as 0. */
static u64 field_time_before(struct cursor *in, u64 time)
{
	u64 back = field(in);

	return back && back <= time ? time - (back - 1) : 0;
}

static void load_wait_object(struct recording *rec, struct cursor *in)
{
	struct wait_object *object = vec_push(&rec->wait_objects);
	u64 kind = field(in);

	object->kind = kind < NR_OBJECT_KINDS ? kind : OBJECT_OTHER;
	object->name = field_string(rec, in);
	object->key = field(in);
}

static u32 field_stack(const struct recording *rec, struct cursor *in)
{
	if (!(rec->how & READ_NO_CODE))
		return field_below(in, rec->stacks.count);
	field(in);
	return 0;
}

static void field_wait(struct recording *rec, struct cursor *in, const struct account *account,
		       u64 resumed, struct wait *wait)
{
	wait->account = account - rec->accounts.at;
	wait->resumed = resumed;
	wait->ready = field_time_before(in, wait->resumed);
	wait->left = field_time_before(in, wait->resumed);
	wait->left = MIN(wait->left, wait->ready);
	wait->gap_ns = field(in);
	wait->reason = field_u32(in);
	wait->reason = MIN(wait->reason, WPLAT_REASON_UNKNOWN);
	wait->waker_tid = field_u32(in);
	wait->waker = field_string(rec, in);
	wait->stack = field_stack(rec, in);
	wait->syscall = field_string(rec, in);
	wait->object = field_below(in, rec->wait_objects.count);
	wait->flags = field_u32(in) & ~WAIT_UNFINISHED;
	wait->holder_tid = field_u32(in);
	wait->holder = field_string(rec, in);
}

/* In ->encoded_waits, the rest of its record follows it. */
struct put_off_wait {
	u64 resumed;
	u32 account;
	u32 size;
};

static void load_wait(struct recording *rec, struct cursor *in)
{
	struct account *account = field_account(rec, in);
	u64 resumed = field_after(in, &rec->bases.time);

	if (!recording_has_details(rec))
		return;
	if (rec->how & READ_WAITS_LATER) {
		struct put_off_wait wait = { resumed, account - rec->accounts.at, in->left };

		memcpy(vec_extend(&rec->encoded_waits, sizeof(wait)), &wait, sizeof(wait));
		bytes_append(&rec->encoded_waits, in->at, in->left);
	} else {
		field_wait(rec, in, account, resumed, vec_push(&rec->waits));
	}
}

bool records_load_waits(struct recording *rec)
{
	struct cursor rest = cursor_over(rec->encoded_waits.at, rec->encoded_waits.count);
	bool valid = true;

	while (valid && rest.left) {
		struct put_off_wait wait;
		struct cursor in;

		cursor_copy(&rest, &wait, sizeof(wait));
		in = cursor_take(&rest, wait.size);
		field_wait(rec, &in, &rec->accounts.at[wait.account], wait.resumed,
			   vec_push(&rec->waits));
		valid = !in.failed;
	}
	vec_deinit(&rec->encoded_waits);
	return valid;
}

static void load_open_wait(struct recording *rec, struct cursor *in)
{
	struct account *account = account_with_id(rec, field(in));
	struct wait wait;

	field_wait(rec, in, account, field(in), &wait);
	wait.flags |= WAIT_UNFINISHED;
	wait.ready = wait.resumed;
	wait.gap_ns = 0;
	if (recording_has_details(rec))
		*vec_push(&rec->open_waits) = wait;
}

static void load_delay_share(struct recording *rec, struct cursor *in)
{
	struct delay_share share = { .resumed = field_after(in, &rec->bases.delay_time) };

	share.tid = field_u32(in);
	share.ns = field(in);
	share.behind = field_string(rec, in);
	if (recording_has_details(rec))
		*vec_push(&rec->delay_shares) = share;
}

struct sample_loader {
	struct recording *rec;
	struct cursor *in;
	struct account *account;
	struct sampled_event *event; /* or NULL */
};

static inline __attribute__((always_inline)) void check_samples(struct sample_loader *loader,
								const struct sample *samples,
								size_t count, bool adds)
{
	u32 highest = 0, highest_syscall = 0;

	for (const struct sample *sample = samples; sample < samples + count; sample++) {
		if (!loader->account || loader->account->label.id != sample->account)
			loader->account = account_with_id(loader->rec, sample->account);
		if (adds)
			account_add_sample(loader->rec, loader->account, sample);
		highest = MAX(highest, sample->stack);
		highest_syscall = MAX(highest_syscall, sample->syscall);
	}
	for (size_t i = 0; loader->rec->hardware && i < count; i++)
		loader->in->failed |= samples[i].hardware >= loader->rec->hardware->entries.count;
	loader->rec->samples_have_syscalls |= highest_syscall;
	loader->in->failed |= highest_syscall >= loader->rec->strings.count;
	if (!(loader->rec->how & READ_NO_CODE))
		loader->in->failed |= highest >= loader->rec->stacks.count;
}

static void add_to_accounts(struct sample *samples, size_t count, void *context)
{
	check_samples(context, samples, count, true);
}

static void load_samples(struct recording *rec, struct cursor *in)
{
	u32 unwanted = SAMPLES_NO_CPUS | (recording_is_cut(rec) ? 0 : SAMPLES_NO_TIMES) |
		       (rec->how & READ_NO_CODE ? SAMPLES_NO_STACKS : 0);

	samples_decode(in, unwanted, add_to_accounts,
		       &(struct sample_loader){ rec, in, NULL, NULL });
}

static void add_to_events(struct sample *samples, const u64 *counts, size_t count, void *context)
{
	struct sampled_event *group = ((struct sample_loader *)context)->event;

	/* Accounts add them up only when their event is chosen. */
	check_samples(context, samples, count, false);
	for (size_t i = 0; i < count; i++) {
		for (u32 k = 0; k <= group->nr_members; k++, counts++) {
			group[k].nr_samples += !k || *counts;
			group[k].count += *counts;
		}
	}
}

static void load_event_samples(struct recording *rec, struct cursor *in)
{
	struct sampled_event *event = event_table_begin_samples(rec, in);

	if (event)
		event_samples_decode(in, 1 + event->nr_members, add_to_events,
				     &(struct sample_loader){ rec, in, NULL, event });
}

/* With one more NUL, since the last may have been cut off. */
static const char *copy_args(struct recording *rec, struct cursor args)
{
	char *copy = memcpy(arena_alloc(&rec->arena, args.left + 1), args.at, args.left);

	copy[args.left] = 0;
	return copy;
}

static void load_task_event(struct recording *rec, struct cursor *in)
{
	struct task_event *event = vec_push(&rec->task_events);
	struct cursor args;

	event->kind = field_u32(in);
	event->flags = field_u32(in);
	event->time = field_after(in, &rec->bases.time);
	event->pid = field_pid(rec, in);
	event->tid = event->pid + zigzag_decode(field(in));
	event->parent_pid = field_u32(in);
	event->parent_tid = event->parent_pid + zigzag_decode(field(in));
	event->status = field_u32(in);
	event->name = field_string(rec, in);
	event->cwd = field_string(rec, in);
	args = cursor_take(in, field(in));
	event->max_rss_bytes = field(in);
	event->step = field_u32(in);
	event->step_kind = field_u32(in);
	event->step_name = field_string(rec, in);
	event->args_size = recording_has_details(rec) ? args.left : 0;
	event->args = event->args_size ? copy_args(rec, args) : NULL;
}

static void load_loss(struct recording *rec, struct cursor *in)
{
	u64 cause = field(in);

	if (cause < NR_LOSS_CAUSES)
		rec->losses[cause] = field(in);
}

static void load_span_kind(struct recording *rec, struct cursor *in)
{
	struct span_kind kind = { .name = field_string(rec, in) };

	kind.over_ns = field(in);
	kind.cost_ns = field_u32(in);
	kind.overhead_ns = field_u32(in);
	in->failed |= !span_store_add_kind(rec, &kind, field(in));
}

static u64 field_time(struct cursor *in)
{
	u64 time = field(in);

	in->failed |= time >> FORMAT_TIME_BITS != 0;
	return time;
}

static void load_break(struct recording *rec, struct cursor *in)
{
	struct time_break at = { .time = field_time(in) };
	u64 cause = field(in);

	at.cause = cause < NR_BREAK_CAUSES ? cause : BREAK_MISSING;
	at.missing_ns = field_time(in);
	at.clock_zero = field(in);
	in->failed |= rec->breaks.count ? at.time < rec->breaks.at[rec->breaks.count - 1].time :
					  at.cause != BREAK_START;
	*vec_push(&rec->breaks) = at;
	if (break_is_gap(&at))
		*vec_push(&rec->gap_times) = at.time;
}

static void load_idle_period(struct recording *rec, struct cursor *in)
{
	struct idle_period period = { .scope = field_scope(rec, in) };

	period.start = field_time(in);
	period.end = period.start + field_time(in);
	*vec_push(&rec->idle_periods) = period;
}

/* Samples that came before it were not checked against its entries. */
static void load_hardware_kind(struct recording *rec, struct cursor *in)
{
	enum hardware_kind kind = field_below(in, NR_HARDWARE_KINDS);

	in->failed |= !kind || rec->hardware || rec->accounts.count;
	if (in->failed)
		return;
	rec->hardware = xnew(struct hardware_store);
	*rec->hardware = (struct hardware_store){ kind, .flags = field_u32(in) };
	*vec_push(&rec->hardware->entries) = (struct hardware_entry){};
}

static void load_hardware_entry(struct recording *rec, struct cursor *in)
{
	struct hardware_entry entry = { .code_address = field(in) };

	entry.address = field(in);
	entry.bits = field(in);
	entry.cycles = field_u32(in);
	entry.code = field_stack(rec, in);
	entry.target = field_stack(rec, in);
	entry.variable = field_string(rec, in);
	entry.variable_offset = field(in);
	entry.object = field_string(rec, in);
	entry.owner = field_string(rec, in);
	entry.position = field(in);
	in->failed |= !rec->hardware;
	if (rec->hardware)
		*vec_push(&rec->hardware->entries) = entry;
}

bool record_load(struct recording *rec, u64 tag, struct cursor *in)
{
	static void (*const loaders[])(struct recording *, struct cursor *) = {
		[TAG_INFO] = load_info,
		[TAG_STRING] = load_string,
		[TAG_DSO] = load_dso,
		[TAG_SYMBOL] = load_symbol,
		[TAG_FRAME] = load_frame,
		[TAG_STACKS] = load_stacks,
		[TAG_SCOPE] = load_scope,
		[TAG_SCOPE_TIME] = load_scope_time,
		[TAG_ACCOUNT] = load_account,
		[TAG_ACCOUNT_TIME] = load_account_time,
		[TAG_SAMPLES] = load_samples,
		[TAG_TASK] = load_task_event,
		[TAG_LOSS] = load_loss,
		[TAG_ACCOUNT_WAITS] = load_account_waits,
		[TAG_WAIT] = load_wait,
		[TAG_OPEN_GAP] = load_open_gap,
		[TAG_SYMBOL_NAME] = load_symbol_name,
		[TAG_FILE_USES] = file_uses_load,
		[TAG_WAIT_OBJECT] = load_wait_object,
		[TAG_OPEN_WAIT] = load_open_wait,
		[TAG_DELAY_SHARE] = load_delay_share,
		[TAG_HARDWARE_KIND] = load_hardware_kind,
		[TAG_HARDWARE_ENTRY] = load_hardware_entry,
		[TAG_SPAN_KIND] = load_span_kind,
		[TAG_SPANS] = span_store_load_spans,
		[TAG_SPAN_COUNTS] = span_store_load_counts,
		[TAG_EVENT] = event_table_load_event,
		[TAG_EVENT_TIME] = event_table_load_time,
		[TAG_EVENT_SAMPLES] = load_event_samples,
		[TAG_BREAK] = load_break,
		[TAG_IDLE_PERIOD] = load_idle_period,
	};

	rec->tags |= 1ULL << MIN(tag, 63);
	if (rec->how & READ_NO_CODE && tag_is_of_code(tag))
		return true;
	if (tag < ARRAY_SIZE(loaders) && loaders[tag])
		loaders[tag](rec, in);
	return !in->failed;
}
