// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/model/names.h"
#include "util/demangle.h"
#include "util/file.h"

void names_init(struct names *names, const struct recording *rec)
{
	static const char *const fixed[] = { "[unknown]", "[unsampled]", "[lost]", "[idle]",
					     "[unplaced]" };

	*names = (struct names){
		.rec = rec,
		.of_string = xcalloc_array(rec->strings.count, sizeof(u32)),
		.of_dso = xcalloc_array(rec->dsos.count, sizeof(u32)),
		.of_frame = xcalloc_array(rec->frames.count, sizeof(u32)),
		.of_symbol = xcalloc_array(rec->symbols.count, sizeof(u32)),
	};
	for (size_t i = 0; i < ARRAY_SIZE(fixed); i++)
		interner_add_text(&names->texts, fixed[i]);
}

void names_deinit(struct names *names)
{
	interner_deinit(&names->texts);
	free(names->of_string);
	free(names->of_dso);
	free(names->of_symbol);
	free(names->of_frame);
	script_names_deinit(&names->scripts);
	if (names->steps)
		steps_deinit(names->steps);
	free(names->steps);
}

static u32 remember(struct names *names, u32 *slot, const char *text)
{
	*slot = interner_add_text(&names->texts, text) + 1;
	return *slot - 1;
}

u32 names_string(struct names *names, u32 string)
{
	if (names->of_string[string])
		return names->of_string[string] - 1;
	return remember(names, &names->of_string[string], recording_string(names->rec, string));
}

static const char *short_path(const struct recording *rec, u32 dso)
{
	return dso ? path_basename(recording_string(rec, rec->dsos.at[dso].path)) : "[unknown]";
}

u32 names_dso(struct names *names, u32 dso)
{
	if (names->of_dso[dso])
		return names->of_dso[dso] - 1;
	return remember(names, &names->of_dso[dso], short_path(names->rec, dso));
}

u32 names_symbol(struct names *names, u32 id)
{
	const struct symbol *symbol = &names->rec->symbols.at[id];
	auto_free char *text = NULL;

	if (names->of_symbol[id])
		return names->of_symbol[id] - 1;
	if (names->rec->dsos.at[symbol->dso].flags & DSO_INTERPRETED)
		text = script_names_get(&names->scripts, names->rec, symbol);
	else if (symbol->name)
		text = demangle(recording_string(names->rec, symbol->name));
	else if (symbol->dso)
		text = xformat("%s+0x%llx", short_path(names->rec, symbol->dso), symbol->address);
	return remember(names, &names->of_symbol[id], text ?: "[unknown]");
}

u32 names_line(struct names *names, u32 id)
{
	const struct frame *frame = &names->rec->frames.at[id];
	auto_free char *text = NULL;

	if (names->of_frame[id])
		return names->of_frame[id] - 1;
	if (!frame->file)
		return names_symbol(names, frame->symbol);
	text = xformat("%s:%u", path_basename(recording_string(names->rec, frame->file)),
		       frame->line);
	return remember(names, &names->of_frame[id], text);
}

const struct steps *names_steps(struct names *names)
{
	if (!names->steps) {
		names->steps = xnew(struct steps);
		steps_init(names->steps, names->rec, &names->texts);
	}
	return names->steps;
}

const struct step *names_step(struct names *names, const struct account *account)
{
	const struct steps *steps = names_steps(names);

	return &steps->all.at[steps_of_account(steps, names->rec, account)];
}

u32 names_program(struct names *names, const struct account *account)
{
	return names_steps(names)->programs.of_account[account - names->rec->accounts.at];
}
