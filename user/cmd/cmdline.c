// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <limits.h>

#include "cmd/cmdline.h"
#include "cmd/usage.h"

const struct option_spec help_option = { 'h', "help", NULL, "show the examples and the options" };

bool option_has_letter(const struct option_spec *spec)
{
	return spec->key <= UCHAR_MAX;
}

bool option_value_is_optional(const struct option_spec *spec)
{
	return *spec->value == '[';
}

static int argument_kind(const struct option_spec *spec)
{
	if (!spec->value)
		return no_argument;
	return option_value_is_optional(spec) ? optional_argument : required_argument;
}

void cmdline_init(struct cmdline *line, const struct verb *verb, int count, char **words)
{
	*line = (struct cmdline){ .verb = verb, .count = count, .words = words };
	bytes_append(&line->short_options, "+", verb->takes_command);
	bytes_append(&line->short_options, ":h", 2);
	*vec_push(&line->long_options) = (struct option){ "help", no_argument, NULL, 'h' };
	option_for_each(spec, verb) {
		if (spec->name)
			*vec_push(&line->long_options) =
				(struct option){ spec->name, argument_kind(spec), NULL, spec->key };
		if (option_has_letter(spec)) {
			*vec_push(&line->short_options) = spec->key;
			bytes_append(&line->short_options, "::", argument_kind(spec));
		}
	}
	*vec_push(&line->long_options) = (struct option){};
	*vec_push(&line->short_options) = 0;
}

void cmdline_deinit(struct cmdline *line)
{
	vec_deinit(&line->long_options);
	vec_deinit(&line->short_options);
}

void cmdline_check(struct error *error)
{
	if (!error)
		return;
	message_error(error);
	exit(EXIT_USAGE);
}

void cmdline_refuse(const struct cmdline *line, const char *format, ...)
{
	auto_free char *text = NULL;
	va_list args;

	va_start(args, format);
	text = xformat_list(format, args);
	va_end(args);
	message_error(
		error_remedy(error_create("%s", text), "see: wplat %s --help", line->verb->name));
	exit(EXIT_USAGE);
}

void cmdline_refuse_value(const struct cmdline *line, const char *wanted)
{
	cmdline_refuse(line, "--%s takes %s, not '%s'", line->option->name, wanted, line->value);
}

/* getopt takes an optional value only if it is attached. perf also takes the next word. */
static const char *optional_value(struct cmdline *line)
{
	const char *next = optind < line->count ? line->words[optind] : "-";

	return *next == '-' ? NULL : line->words[optind++];
}

int cmdline_next(struct cmdline *line)
{
	int key = getopt_long(line->count, line->words, (const char *)line->short_options.at,
			      line->long_options.at, NULL);
	const char *word = line->words[optind - 1];

	if (key == 'h') {
		usage_write(stdout, line->verb);
		exit(EXIT_SUCCESS);
	}
	if (key == ':')
		cmdline_refuse(line, "%s needs a value", word);
	/* Within a group such as -xi, optind has not moved, and the word is the one before. */
	if (key == '?' && optopt && optopt <= UCHAR_MAX &&
	    !strchr((const char *)line->short_options.at, optopt))
		cmdline_refuse(line, "%s has no option -%c", line->verb->name, optopt);
	if (key == '?')
		cmdline_refuse(line, "%s has no option %s", line->verb->name, word);
	option_for_each(spec, line->verb) {
		if (spec->key != key)
			continue;
		line->option = spec;
		line->value = optarg;
		if (!optarg && argument_kind(spec) == optional_argument)
			line->value = optional_value(line);
		return key;
	}
	return 0;
}

char **cmdline_rest(const struct cmdline *line)
{
	return line->words + optind;
}

const char *cmdline_take_word(struct cmdline *line)
{
	return optind < line->count ? line->words[optind++] : NULL;
}

void cmdline_expect_end(const struct cmdline *line)
{
	if (*cmdline_rest(line))
		cmdline_refuse(line, "%s does not take '%s'", line->verb->name,
			       *cmdline_rest(line));
}

u64 cmdline_number(const struct cmdline *line, const char *text, u64 least, u64 most)
{
	auto_free char *wanted = xformat("a whole number from %llu to %llu", least, most);
	char *end;
	u64 number;

	text += strspn(text, " ");
	errno = 0;
	number = strtoull(text, &end, 10);
	if (!isdigit((u8)*text) || end[strspn(end, " \r\n")] || errno || number < least ||
	    number > most)
		cmdline_refuse_value(line, wanted);
	return number;
}

u64 cmdline_duration(const struct cmdline *line, const char *text)
{
	static const struct {
		const char *suffix;
		double ns;
	} units[] = { { "", 1e9 }, { "s", 1e9 },  { "ms", 1e6 },  { "us", 1e3 },
		      { "ns", 1 }, { "m", 6e10 }, { "h", 3.6e12 } };
	char *end;
	double number = strtod(text, &end);

	for (size_t i = 0; end != text && i < ARRAY_SIZE(units); i++)
		if (!strcmp(end + strspn(end, " "), units[i].suffix) && number >= 0 &&
		    number * units[i].ns < 1e18)
			return (u64)(number * units[i].ns);
	cmdline_refuse_value(line, "a time such as 10, 1.5, 250ms or 2m");
}

double cmdline_percent(const struct cmdline *line, const char *text)
{
	char *end;
	double number = strtod(text, &end);

	if (end == text || (*end && strcmp(end, "%") != 0) || !(number >= 0 && number <= 100))
		cmdline_refuse_value(line, "a percentage from 0 to 100");
	return number;
}
