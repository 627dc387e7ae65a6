// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "render/format/style.h"
#include "render/text/stat_labels.h"
#include "render/text/stat_text.h"

#define VALUE_WIDTH 15
#define TITLE_WIDTH 22
#define COLUMN_WIDTH 8
#define BAR_WIDTH 40
#define LEAST_LEVEL_PERCENT 0.05

static struct figure figure_in(enum stat_unit unit, double value)
{
	if (unit == UNIT_TIME)
		return style_time(spread_round(value));
	if (unit == UNIT_COUNT)
		return style_count(spread_round(value));
	return unit == UNIT_RATIO ? style_figure("%.2f", value) :
				    style_figure("%.1f%%", 100 * value);
}

static enum stat_unit unit_of(const struct stat_event *event)
{
	return event->is_time ? UNIT_TIME : UNIT_COUNT;
}

static bool is_scaled(const struct stat_event *event)
{
	return event->state == COUNT_VALID && event->running.mean < STAT_SCALED_BELOW;
}

static struct figure event_figure(const struct stat_event *event)
{
	return event->state == COUNT_VALID ? figure_in(unit_of(event), event->value.mean) :
					     style_figure("%s", count_state_names[event->state]);
}

static void put_figure(FILE *out, struct figure mean, const char *title, enum stat_unit unit,
		       const struct spread *spread)
{
	fprintf(out, "%*s  ", VALUE_WIDTH, mean.text);
	style_put_name(out, title, spread->count > 1 ? TITLE_WIDTH : 0);
	if (spread->count > 1)
		fprintf(out, " +- %4.1f%%  (%s to %s)", spread->percent,
			figure_in(unit, spread->least).text, figure_in(unit, spread->most).text);
}

static void put_events(FILE *out, const stat_event_vec *events)
{
	vec_for_each(event, events) {
		put_figure(out, event_figure(event), event->name, unit_of(event), &event->value);
		if (is_scaled(event))
			fprintf(out, "  (scaled: counted %.1f%% of the time)", event->running.mean);
		fputc('\n', out);
	}
}

static void put_histogram(FILE *out, const struct stat_scope *scope)
{
	struct style style = style_for(out);

	fprintf(out, "\n%s%*s  %8s  %7s%s\n", style.bold, VALUE_WIDTH, "Running", "Wall", "Latency",
		style.plain);
	vec_for_each(level, &scope->levels) {
		long length = lround(level->percent * BAR_WIDTH / 100);

		if (level->percent < LEAST_LEVEL_PERCENT)
			continue;
		fprintf(out, "%*td  %8s  %6.1f%%%s", VALUE_WIDTH, level - scope->levels.at,
			style_time(level->ns).text, level->percent, length ? "  " : "");
		while (length-- > 0)
			fputc('#', out);
		fputc('\n', out);
	}
}

static void put_scope(FILE *out, const struct statistics *stats, const struct stat_scope *scope)
{
	u32 nr_runs = scope->figures[STAT_ELAPSED].count;
	struct style style = style_for(out);

	fputs(style.bold, out);
	style_put_name(out, scope->name, 0);
	fprintf(out, ":%s on %u CPU%s", style.plain, stats->nr_cpus, stats->nr_cpus > 1 ? "s" : "");
	if (stats->nr_runs > 1)
		fprintf(out, ", the mean of %u run%s", nr_runs, nr_runs > 1 ? "s" : "");
	fputs("\n\n", out);
	for (size_t i = 0; i < NR_STATISTICS; i++) {
		put_figure(out, figure_in(stat_labels[i].unit, scope->figures[i].mean),
			   stat_labels[i].title, stat_labels[i].unit, &scope->figures[i]);
		fputc('\n', out);
	}
	put_events(out, &scope->events);
	put_histogram(out, scope);
}

static int column_width(size_t statistic)
{
	return MAX((int)strlen(stat_labels[statistic].column), COLUMN_WIDTH);
}

static int event_width(const struct stat_event *event)
{
	return MAX((int)style_name_width(event->name), VALUE_WIDTH);
}

static void put_titles(FILE *out, const struct statistics *stats)
{
	const stat_event_vec *events = stats->split ? &stats->events : &stats->scopes.at->events;
	struct style style = style_for(out);

	fprintf(out, "%s%s", style.bold, stats->time_ns ? "      Time  " : "");
	for (size_t i = 0; i < NR_STATISTICS; i++)
		fprintf(out, "%*s  ", column_width(i), stat_labels[i].column);
	vec_for_each(event, events) {
		fprintf(out, "%*s", event_width(event) - (int)style_name_width(event->name), "");
		style_put_name(out, event->name, 0);
		fputs("  ", out);
	}
	fprintf(out, "Scope%s\n", style.plain);
}

static void put_event_cell(FILE *out, const struct stat_event *event, bool blank)
{
	auto_free char *text = is_scaled(event) ? xformat("%s (%.0f%%)", event_figure(event).text,
							  event->running.mean) :
						  xformat("%s", event_figure(event).text);

	fprintf(out, "%*s  ", event_width(event), blank ? "" : text);
}

/* Without a @scope, it is the row for the events of all scopes. */
static void put_row(FILE *out, const struct statistics *stats, const struct stat_scope *scope)
{
	const stat_event_vec *events = stats->split || !scope ? &stats->events : &scope->events;

	if (stats->time_ns)
		fprintf(out, "%10.3f  ", (double)stats->time_ns / NS_PER_S);
	for (size_t i = 0; i < NR_STATISTICS; i++)
		fprintf(out, "%*s  ", column_width(i),
			scope ? figure_in(stat_labels[i].unit, scope->figures[i].mean).text : "");
	vec_for_each(event, events)
		put_event_cell(out, event, stats->split && scope);
	style_put_name(out, scope ? scope->name : STAT_ALL_SCOPES, 0);
	fputc('\n', out);
}

void stat_text_write(FILE *out, const struct statistics *stats, bool titles)
{
	if (stats->time_ns || (stats->split && stats->nr_runs == 1)) {
		if (titles)
			put_titles(out, stats);
		vec_for_each(scope, &stats->scopes)
			put_row(out, stats, scope);
		if (stats->split)
			put_row(out, stats, NULL);
		return;
	}
	vec_for_each(scope, &stats->scopes) {
		fputs(scope != stats->scopes.at ? "\n" : "", out);
		put_scope(out, stats, scope);
	}
	if (stats->split) {
		fputs("\n" STAT_ALL_SCOPES ":\n\n", out);
		put_events(out, &stats->events);
	}
	fputs("\nFor the time on more CPUs or jobs, use wplat record and then wplat predict.\n",
	      out);
}
