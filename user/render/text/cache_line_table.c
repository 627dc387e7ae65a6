// SPDX-License-Identifier: GPL-2.0-only
#include "render/format/json.h"
#include "render/text/cache_line_table.h"
#include "render/text/columns.h"

#define MAX_NAME_WIDTH 40

static const char *const sharing_names[] = { "unknown", "false", "true" };

/* As in "0-3,8". */
static void put_cpus(FILE *out, const u32_vec *cpus)
{
	for (size_t first = 0, last; first < cpus->count; first = last + 1) {
		for (last = first; last + 1 < cpus->count; last++)
			if (cpus->at[last + 1] != cpus->at[last] + 1)
				break;
		fprintf(out, "%s%u",
			first		? "," :
			cpus->count > 1 ? "  CPUs " :
					  "  CPU ",
			cpus->at[first]);
		if (last > first)
			fprintf(out, "-%u", cpus->at[last]);
	}
}

static void put_figures(FILE *out, const struct recording *rec, const struct contention *counted)
{
	if (metric_is_recorded(METRIC_SERIAL, rec))
		fprintf(out, "%7.1f%%", counted->latency);
	fprintf(out, "%9.1f%%%8s%8s%8s%8s%8s%9zu  ", counted->overhead,
		style_count(counted->hitms).text, style_count(counted->remote_hitms).text,
		style_mean(counted->hitm_weight, counted->hitms).text,
		style_count(counted->loads).text, style_count(counted->stores).text,
		counted->tids.count);
}

static size_t widen(size_t width, const struct names *names, u32 name)
{
	size_t needed = style_name_width(names_text(names, name));

	return MAX(width, MIN(needed, MAX_NAME_WIDTH));
}

static void put_uses(FILE *out, const struct names *names, const struct cache_line *line)
{
	size_t variable_width = 0, code_width = 0;

	vec_for_each(use, &line->uses) {
		variable_width = widen(variable_width, names, use->variable);
		code_width = widen(code_width, names, use->instruction);
	}
	vec_for_each(use, &line->uses) {
		put_figures(out, names->rec, &use->contention);
		fprintf(out, "  +%-2u  ", use->offset);
		style_put_name(out, names_text(names, use->variable), variable_width);
		fputs("  ", out);
		style_put_name(out, names_text(names, use->instruction), code_width);
		if (use->source_line != use->function) {
			fputs("  ", out);
			style_put_name(out, names_text(names, use->source_line), 0);
		}
		put_cpus(out, &use->contention.cpus);
		fputc('\n', out);
	}
}

static void put_line(FILE *out, const struct names *names, const struct cache_line *line)
{
	struct style style = style_for(out);

	fputs(style.bold, out);
	put_figures(out, names->rec, &line->contention);
	style_put_name(out, names_text(names, line->name), 0);
	if (line->sharing)
		fprintf(out, ": %s sharing", sharing_names[line->sharing]);
	fprintf(out, "%s\n", style.plain);
	put_uses(out, names, line);
}

static void put_scope(FILE *out, const struct selection *selection, u32 place,
		      const struct scope_lines *scope)
{
	struct style style = style_for(out);

	columns_put_scope(out, selection, place, !place);
	fprintf(out, ", %s loads and %s stores sampled\n", style_count(scope->all.loads).text,
		style_count(scope->all.stores).text);
	if (!scope->all.hitms) {
		fputs("none of those loads took its cache line from another core\n", out);
		return;
	}
	fprintf(out, "%s of those loads took a cache line from another core (HITM), on %s line%s\n",
		style_count(scope->all.hitms).text, style_count(scope->nr_lines).text,
		scope->nr_lines == 1 ? "" : "s");
	fprintf(out, "\n%s%s  Overhead    HITM  Remote  Cycles   Loads  Stores  Threads  %s%s\n",
		style.bold, metric_is_recorded(METRIC_SERIAL, selection->rec) ? " Latency" : "",
		"Cache line / offset, data, code", style.plain);
	vec_for_each(line, &scope->lines) {
		fputs(line > scope->lines.at ? "\n" : "", out);
		put_line(out, &selection->names, line);
	}
}

void cache_lines_text_write(FILE *out, const struct cache_lines *lines)
{
	vec_for_each(scope, &lines->scopes)
		put_scope(out, lines->selection, scope - lines->scopes.at, scope);
}

static void add_counts(json_object *object, const struct recording *rec,
		       const struct contention *counted)
{
	json_add_number(object, "loads", counted->loads);
	json_add_number(object, "stores", counted->stores);
	json_add_number(object, "hitm", counted->hitms);
	json_add_number(object, "remote_hitm", counted->remote_hitms);
	json_add_number(object, "hitm_weight", counted->hitm_weight);
	if (metric_is_recorded(METRIC_SERIAL, rec))
		json_add_fraction(object, "hitm_weight_over_parallelism",
				  metric_serial_count(counted->hitm_serial));
}

static void add_numbers(json_object *object, const char *key, const u32_vec *numbers)
{
	json_object *array = json_add_array(object, key);

	vec_for_each(number, numbers)
		json_object_array_add(array, json_object_new_int64(*number));
}

static void add_contention(json_object *object, const struct recording *rec,
			   const struct contention *counted)
{
	add_counts(object, rec, counted);
	add_numbers(object, "cpus", &counted->cpus);
	add_numbers(object, "tids", &counted->tids);
}

static void append_line(json_object *array, const struct names *names,
			const struct cache_line *line)
{
	json_object *object = json_append_object(array), *uses;

	json_add_text(object, "dcacheline", names_text(names, line->name));
	json_add_text(object, "dso_daddr", names_text(names, line->object));
	json_add_text(object, "sharing", sharing_names[line->sharing]);
	add_contention(object, names->rec, &line->contention);
	uses = json_add_array(object, "offsets");
	vec_for_each(use, &line->uses) {
		object = json_append_object(uses);
		json_add_number(object, "offset", use->offset);
		json_add_text(object, "symbol_daddr", names_text(names, use->variable));
		json_add_text(object, "symbol_iaddr", names_text(names, use->instruction));
		json_add_text(object, "sym", names_text(names, use->function));
		json_add_text(object, "srcline", names_text(names, use->source_line));
		add_contention(object, names->rec, &use->contention);
	}
}

void cache_lines_json_write(FILE *out, const struct cache_lines *lines)
{
	const struct selection *selection = lines->selection;
	json_object *scopes, *document = json_document(selection->rec, &scopes);

	vec_for_each(scope, &lines->scopes) {
		json_object *object =
			json_append_scope(scopes, selection, scope - lines->scopes.at);
		json_object *array = json_add_array(object, "cache_lines");

		add_counts(object, selection->rec, &scope->all);
		vec_for_each(line, &scope->lines)
			append_line(array, &selection->names, line);
	}
	json_write(out, document);
}
