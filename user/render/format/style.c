// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "render/format/cells.h"
#include "util/text.h"

struct figure style_figure(const char *format, ...)
{
	struct figure figure;
	va_list args;

	va_start(args, format);
	vsnprintf(figure.text, sizeof(figure.text), format, args);
	va_end(args);
	return figure;
}

struct figure style_time(u64 ns)
{
	double value = (double)ns;

	if (!ns)
		return (struct figure){ "0 s" };
	if (value >= 999.5e6)
		return cell_number(value / 1e9, value < 9.995e9 ? 2 : 1, " s");
	if (value >= 999.5e3)
		return cell_number(value / 1e6, value < 9.95e6, " ms");
	return cell_number(value / 1e3, value < 9.95e3, " us");
}

struct figure style_change(s64 ns)
{
	return ns < 0 ? style_figure("-%s", style_time(-(u64)ns).text) :
			style_figure("%s%s", ns ? "+" : "", style_time(ns).text);
}

struct figure style_offset(u64 ns)
{
	return style_figure("%.*f s", ns < 1000 * NS_PER_S ? 2 : 0, (double)ns / 1e9);
}

struct figure style_exact_offset(u64 ns, u64 unit)
{
	int decimals = 9;

	for (; decimals && unit % 10 == 0; unit /= 10)
		decimals--;
	return style_figure("%.*f s", decimals, (double)ns / 1e9);
}

struct figure style_cost_change(enum metric metric, s64 change)
{
	if (metric_infos[metric].unit == METRIC_IN_NANOSECONDS)
		return style_change(change);
	return style_figure("%s%s",
			    change < 0 ? "-" :
			    change     ? "+" :
					 "",
			    style_count(change < 0 ? -(u64)change : (u64)change).text);
}

struct figure style_bytes(u64 bytes)
{
	if (bytes < 1000)
		return style_figure("%llu bytes", bytes);
	return bytes < 999950 ? style_figure("%.1f kB", (double)bytes / 1e3) :
				style_figure("%.1f MB", (double)bytes / 1e6);
}

struct figure style_count(u64 count)
{
	return count < 1000 ?
		       style_figure("%llu", count) :
		       style_figure("%s,%03llu", style_count(count / 1000).text, count % 1000);
}

struct figure style_mean(u64 sum, u64 count)
{
	return count ? style_count((sum + count / 2) / count) : (struct figure){};
}

struct figure style_cost(enum metric metric, u64 value)
{
	if (metric_infos[metric].unit == METRIC_IN_65536THS)
		return style_figure("%.1f", metric_serial_count(value));
	return metric_infos[metric].unit == METRIC_IN_COUNT ? style_count(value) :
							      style_time(value);
}

struct style style_for(FILE *out)
{
	const char *no_color = getenv("NO_COLOR"), *terminal = getenv("TERM");

	if (!isatty(fileno(out)) || (no_color && *no_color) ||
	    (terminal && !strcmp(terminal, "dumb")))
		return (struct style){ "", "", "" };
	return (struct style){ "\033[1m", "\033[2m", "\033[0m" };
}

/* Printable ASCII stays as it is, and takes a column for each byte. */
static bool is_plain(const char *text)
{
	while (*text >= ' ' && *text <= '~')
		text++;
	return !*text;
}

void style_put_name(FILE *out, const char *text, size_t width)
{
	auto_free char *printable = is_plain(text) ? NULL : text_printable(text);
	size_t used = printable ? text_width(printable) : strlen(text);

	fputs(printable ?: text, out);
	cell_put_spaces(out, width - MIN(width, used));
}

void style_put_whole_name(FILE *out, const char *text)
{
	style_put_name(out, text, 0);
}

void style_put_item(FILE *out, const char *text)
{
	fputs("  - ", out);
	style_put_name(out, text, 0);
	fputc('\n', out);
}

size_t style_name_width(const char *text)
{
	auto_free char *printable = is_plain(text) ? NULL : text_printable(text);

	return printable ? text_width(printable) : strlen(text);
}
