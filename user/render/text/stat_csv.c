// SPDX-License-Identifier: GPL-2.0-only
#include "render/format/style.h"
#include "render/text/stat_csv.h"
#include "render/text/stat_labels.h"
#include "util/text.h"

struct sheet {
	FILE *out;
	const struct statistics *stats;
	const char *separator;
	const char *scope;
};

/* Quoted as in RFC 4180, where that is needed. */
static void put_field(const struct sheet *sheet, const char *text, bool last)
{
	auto_free char *printable = text_printable(text);
	const char *quote =
		strstr(printable, sheet->separator) || strchr(printable, '"') ? "\"" : "";

	fputs(quote, sheet->out);
	for (const char *at = printable; *at; at++) {
		if (*at == '"')
			fputc('"', sheet->out);
		fputc(*at, sheet->out);
	}
	fprintf(sheet->out, "%s%s", quote, last ? "\n" : sheet->separator);
}

static struct figure number_in(enum stat_unit unit, double value)
{
	return unit == UNIT_TIME || unit == UNIT_COUNT ? style_figure("%llu", spread_round(value)) :
							 style_figure("%.4f", value);
}

/* @event is NULL for a figure of the ledger's. */
static void put_line(const struct sheet *sheet, const char *name, enum stat_unit unit,
		     const struct spread *value, const struct stat_event *event)
{
	u64 time_ns = sheet->stats->time_ns;

	if (time_ns)
		put_field(sheet,
			  style_figure("%llu.%09llu", time_ns / NS_PER_S, time_ns % NS_PER_S).text,
			  false);
	put_field(sheet,
		  event && event->state != COUNT_VALID ?
			  style_figure("<%s>", count_state_names[event->state]).text :
			  number_in(unit, value->mean).text,
		  false);
	put_field(sheet, unit == UNIT_TIME ? "ns" : "", false);
	put_field(sheet, name, false);
	put_field(sheet, event ? number_in(UNIT_TIME, event->running_ns.mean).text : "", false);
	put_field(sheet, event ? style_figure("%.2f", event->running.mean).text : "", false);
	put_field(sheet, value->count > 1 ? style_figure("%.2f%%", value->percent).text : "",
		  false);
	put_field(sheet, sheet->scope, true);
}

static void put_events(const struct sheet *sheet, const stat_event_vec *events)
{
	vec_for_each(event, events)
		put_line(sheet, event->name, event->is_time ? UNIT_TIME : UNIT_COUNT, &event->value,
			 event);
}

static void put_scope(const struct sheet *sheet, const struct stat_scope *scope)
{
	for (size_t i = 0; i < NR_STATISTICS; i++)
		put_line(sheet, stat_labels[i].name, stat_labels[i].unit, &scope->figures[i], NULL);
	put_events(sheet, &scope->events);
	for (size_t k = 0; k < scope->levels.count; k++)
		put_line(sheet, style_figure("running-%zu", k).text, UNIT_TIME,
			 &(struct spread){ .mean = (double)scope->levels.at[k].ns }, NULL);
	for (const struct bound *bound = scope->bounds; bound < scope->bounds + NR_BOUNDS; bound++)
		put_line(sheet,
			 bound->cpus ? style_figure("amdahl-%u", bound->cpus).text : "amdahl-any",
			 UNIT_TIME, &(struct spread){ .mean = (double)bound->elapsed_ns }, NULL);
}

void stat_csv_write(FILE *out, const struct statistics *stats, const char *separator)
{
	struct sheet sheet = { out, stats, separator, NULL };

	vec_for_each(scope, &stats->scopes) {
		sheet.scope = scope->name;
		put_scope(&sheet, scope);
	}
	sheet.scope = STAT_ALL_SCOPES;
	put_events(&sheet, &stats->events);
}
