// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/retain_options.h"

#define SHORTEST_BOUND (2 * NS_PER_S)
#define SMALLEST_BOUND (64 << 10)
#define DEFAULT_SAVE_AFTER (5 * NS_PER_S)
#define DEFAULT_SAVE_EVERY (60 * NS_PER_S)
#define DEFAULT_SAVE_MAX 4
#define MAX_SAVE_MAX 1000

enum {
	OPTION_RETAIN = 0x900,
	OPTION_SYNC,
	OPTION_SAVE_SPAN_OVER,
	OPTION_SAVE_WAIT_OVER,
	OPTION_SAVE_PRESSURE_OVER,
	OPTION_SAVE_AFTER,
	OPTION_SAVE_EVERY,
	OPTION_SAVE_MAX
};

const struct option_spec retain_options[] = {
	{ OPTION_RETAIN, "retain", "BOUND",
	  "keep only the latest 2h or 500M (or 2h,500M) in the folder that -o names" },
	{ OPTION_SYNC, "sync", NULL, "with --retain, flush each second to the disk" },
	{ OPTION_SAVE_SPAN_OVER, "save-span-over", "TIME",
	  "with --retain, set a copy aside after a longer span; so does SIGUSR2" },
	{ OPTION_SAVE_WAIT_OVER, "save-wait-over", "[KIND=]TIME",
	  "the same after a longer wait; KIND is runnable, io or idle" },
	{ OPTION_SAVE_PRESSURE_OVER, "save-pressure-over", "[KIND=]N%",
	  "the same after a second of higher pressure (PSI); KIND is cpu, io or memory" },
	{ OPTION_SAVE_AFTER, "save-after", "TIME",
	  "how much of what follows its trigger a copy has (default 5s)" },
	{ OPTION_SAVE_EVERY, "save-every", "TIME",
	  "the least time between two triggered copies (default 1m)" },
	{ OPTION_SAVE_MAX, "save-max", "N",
	  "keep the latest N triggered copies, and N of SIGUSR2's (default 4)" },
	{},
};

static void take_bound(struct retention *retention, struct cmdline *line, const char *text)
{
	static const struct {
		const char *suffix;
		double ns;
		double bytes;
	} units[] = {
		{ "s", 1e9, 0 },      { "m", 6e10, 0 },	    { "min", 6e10, 0 },
		{ "h", 3.6e12, 0 },   { "d", 8.64e13, 0 },  { "K", 0, 0x1p10 },
		{ "M", 0, 0x1p20 },   { "G", 0, 0x1p30 },   { "T", 0, 0x1p40 },
		{ "KiB", 0, 0x1p10 }, { "MiB", 0, 0x1p20 }, { "GiB", 0, 0x1p30 },
		{ "kB", 0, 1e3 },     { "MB", 0, 1e6 },	    { "GB", 0, 1e9 },
	};
	char *end;
	double number = strtod(text, &end);

	for (size_t i = 0; end != text && i < ARRAY_SIZE(units); i++) {
		bool is_time = units[i].ns > 0;
		double value = number * (is_time ? units[i].ns : units[i].bytes);

		if (strcmp(end, units[i].suffix) != 0 || !(value < 1e18))
			continue;
		if (value < (is_time ? SHORTEST_BOUND : SMALLEST_BOUND))
			cmdline_refuse_value(line, "at least 2s, or at least 64K");
		*(is_time ? &retention->time_ns : &retention->bytes) = (u64)value;
		return;
	}
	cmdline_refuse_value(line, "a time such as 90m or 2h, a size such as 500M, or 2h,500M");
}

static void take_bounds(struct retention *retention, struct cmdline *line)
{
	auto_free char *text = xformat("%s", line->value);

	for (char *rest = text; rest;)
		take_bound(retention, line, strsep(&rest, ","));
}

static u64 time_above_zero(struct cmdline *line, const char *text)
{
	u64 ns = cmdline_duration(line, text);

	if (!ns)
		cmdline_refuse_value(line, "a time above zero");
	return ns;
}

/* What follows "KIND=" in the option's value, or NULL if it does not begin so. */
static const char *after_kind(const struct cmdline *line, const char *kind)
{
	size_t length = strlen(kind);

	return !strncmp(line->value, kind, length) && line->value[length] == '=' ?
		       line->value + length + 1 :
		       NULL;
}

static void take_wait_limit(u64 *limits, struct cmdline *line)
{
	static const char *const kinds[NR_WAIT_LIMITS] = { "any", "runnable", "io", "idle" };

	for (int kind = 0; kind < NR_WAIT_LIMITS; kind++) {
		const char *text = after_kind(line, kinds[kind]);

		if (text) {
			limits[kind] = time_above_zero(line, text);
			return;
		}
	}
	if (strchr(line->value, '='))
		cmdline_refuse_value(line, "TIME, runnable=TIME, io=TIME or idle=TIME");
	limits[WAIT_LIMIT_ANY] = time_above_zero(line, line->value);
}

static void take_pressure_limit(double *limits, struct cmdline *line)
{
	bool found = false;

	for (int resource = 0; resource < NR_PRESSURE_RESOURCES; resource++) {
		const char *text = strchr(line->value, '=') ?
					   after_kind(line, pressure_resource_name(resource)) :
					   line->value;

		if (!text)
			continue;
		found = true;
		limits[resource] = cmdline_percent(line, text);
		if (limits[resource] <= 0 || limits[resource] >= 100)
			cmdline_refuse_value(line, "a percentage above 0 and below 100");
	}
	if (!found)
		cmdline_refuse_value(line, "N%, cpu=N%, io=N% or memory=N%");
}

bool retain_options_take(struct retain_request *request, struct cmdline *line, int key)
{
	struct retention *retention = &request->retention;

	switch (key) {
	case OPTION_RETAIN:
		take_bounds(retention, line);
		return true;
	case OPTION_SYNC:
		retention->sync = true;
		break;
	case OPTION_SAVE_SPAN_OVER:
		retention->limits.span_ns = time_above_zero(line, line->value);
		break;
	case OPTION_SAVE_WAIT_OVER:
		take_wait_limit(retention->limits.wait_ns, line);
		break;
	case OPTION_SAVE_PRESSURE_OVER:
		take_pressure_limit(retention->limits.pressure_percent, line);
		break;
	case OPTION_SAVE_AFTER:
		retention->save_after_ns = cmdline_duration(line, line->value);
		request->has_save_after = true;
		break;
	case OPTION_SAVE_EVERY:
		retention->save_every_ns = cmdline_duration(line, line->value);
		if (retention->save_every_ns < NS_PER_S)
			cmdline_refuse_value(line, "a time of 1s or more");
		break;
	case OPTION_SAVE_MAX:
		retention->save_max = cmdline_number(line, line->value, 1, MAX_SAVE_MAX);
		break;
	default:
		return false;
	}
	request->needs_retain = line->option->name;
	return true;
}

void retain_options_settle(struct retain_request *request, struct capture_options *options,
			   struct cmdline *line, const char *folder)
{
	struct retention *retention = &request->retention;
	u64 time_ns = retention->time_ns ?: ~0ULL;

	options->in_intervals = retention->time_ns || retention->bytes;
	if (!options->in_intervals && request->needs_retain)
		cmdline_refuse(line, "--%s needs a folder to keep: add --retain 2h -o FOLDER",
			       request->needs_retain);
	if (options->in_intervals && !folder)
		cmdline_refuse(line, "--retain writes a folder: name it with -o FOLDER");
	if (retention->limits.span_ns && !options->spans.count)
		cmdline_refuse(line,
			       "--save-span-over needs a span: add --span FUNCTION or --span A..B");
	if (retention->save_after_ns > time_ns / 2)
		cmdline_refuse(line, "--save-after must leave room for what came before: "
				     "give at most half of the time in --retain");
	if (!request->has_save_after)
		retention->save_after_ns = MIN(DEFAULT_SAVE_AFTER, time_ns / 4);
	retention->save_every_ns = retention->save_every_ns ?: DEFAULT_SAVE_EVERY;
	retention->save_max = retention->save_max ?: DEFAULT_SAVE_MAX;
}

struct retainer_status retain_messages_show(struct retainer *retainer, bool quiet)
{
	struct retainer_status status;
	retainer_notice_vec notices = retainer_poll(retainer, &status);

	vec_for_each(notice, &notices) {
		if (notice->warning) {
			message_warn(notice->text);
			continue;
		}
		if (!quiet)
			message_note("%s", notice->text->message);
		error_destroy(notice->text);
	}
	vec_deinit(&notices);
	return status;
}
