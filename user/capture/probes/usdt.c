// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <unistd.h>

#include "capture/probes/instructions.h"
#include "capture/probes/sites.h"
#include "util/cursor.h"

#define NT_STAPSDT 3
#define MAX_NOTES_BYTES (16 << 20)
#define MAX_OPERAND 64

/* One place where a probe fires. */
struct note {
	u64 address;
	u64 semaphore;
	const char *provider;
	const char *name;
	const char *arguments;
};

/* A note records where .stapsdt.base was, so that its addresses survive a tool that moves it. */
static bool read_note(const struct code_file *file, struct cursor body, struct note *note)
{
	GElf_Shdr section;
	u64 base, moved;

	note->address = cursor_u64(&body);
	base = cursor_u64(&body);
	note->semaphore = cursor_u64(&body);
	note->provider = cursor_text(&body);
	note->name = cursor_text(&body);
	note->arguments = cursor_text(&body);
	moved = base && elf_find_section(file->elf, ".stapsdt.base", &section) ?
			section.sh_addr - base :
			0;
	note->address += moved;
	note->semaphore += note->semaphore ? moved : 0;
	return !body.failed;
}

/* DTrace writes a dash where the note has two underscores. */
static bool is_same_name(const char *typed, const char *name)
{
	for (; *typed; typed++, name++) {
		if (*typed == '-' && !strncmp(name, "__", 2))
			name++;
		else if (*typed != *name)
			return false;
	}
	return !*name;
}

/* Arguments have spaces between them, and on arm64 inside their brackets too. */
static bool copy_argument(const char *arguments, int index, char operand[MAX_OPERAND])
{
	size_t length = 0;
	bool inside = false;

	for (const char *at = arguments; *at && index >= 0; at++) {
		inside = *at == '[' || (inside && *at != ']');
		if (*at == ' ')
			index -= !inside;
		else if (!index && length < MAX_OPERAND - 1)
			operand[length++] = *at;
	}
	operand[length] = 0;
	return length;
}

/* "SIZE@", then "%REGISTER" or "OFFSET(%REGISTER)"; on arm64, "REGISTER" or "[REGISTER,OFFSET]". */
static bool parse_operand(char *text, struct wplat_probe *probe)
{
	long bytes = strchr(text, '@') ? strtol(text, &text, 10) : (long)sizeof(u64);
	char *end;
	int number;

	text += *text == '@';
	if (*text == '[') {
		text++;
		end = text + strcspn(text, ",]");
		probe->flags |= WPLAT_PROBE_ID_MEMORY;
		if (*end == ',') {
			*end++ = 0;
			probe->id_offset = strtoll(end + (*end == '#'), &end, 0);
		}
		if (strcmp(end, "]") != 0)
			return false;
		*end = 0;
	} else if (strchr(text, '(')) {
		probe->flags |= WPLAT_PROBE_ID_MEMORY;
		probe->id_offset = strtoll(text, &text, 0);
		end = strchr(text, ')');
		if (*text++ != '(' || !end || end[1])
			return false;
		*end = 0;
	}
	number = register_by_name(text + (*text == '%'));
	probe->flags |= WPLAT_PROBE_ID;
	probe->id_register = number;
	probe->id_bytes = bytes < 0 ? -(u64)bytes : (u64)bytes;
	return number >= 0 && bytes >= -8 && bytes <= 8 && __builtin_popcount(probe->id_bytes) == 1;
}

static struct error *set_id(struct wplat_probe *probe, const struct point *point,
			    const struct note *note)
{
	char operand[MAX_OPERAND], parsed[MAX_OPERAND];

	if (point->id_argument == NO_ID)
		return NULL;
	if (!copy_argument(note->arguments, point->id_argument, operand))
		return error_remedy(
			error_create("%s has no arg%d", point->text, point->id_argument),
			"its arguments, from arg0 on, are: %s",
			*note->arguments ? note->arguments : "none");
	if (!parse_operand(memcpy(parsed, operand, sizeof(parsed)), probe))
		return error_remedy(
			error_create("cannot read arg%d of %s, which is %s", point->id_argument,
				     point->text, operand),
			"--span-id takes one that is in a register, or at a fixed offset from one");
	probe->id_bytes = MIN(probe->id_bytes, point->id_bytes ?: sizeof(u64));
	return NULL;
}

/* A site is an instruction that does nothing. Anything else means that the note is stale. */
static bool is_site(const struct code_file *file, u64 address)
{
#ifdef __x86_64__
	static const u8 nop[] = { 0x90 };
#else
	static const u8 nop[] = { 0x1f, 0x20, 0x03, 0xd5 };
#endif
	static const u8 long_nop[] = { 0x0f, 0x1f, 0x44, 0x00, 0x00 };
	u8 code[sizeof(long_nop)];

	return address % sizeof(nop) == 0 &&
	       ((code_file_read(file, address, code, sizeof(nop)) &&
		 !memcmp(code, nop, sizeof(nop))) ||
		(sizeof(nop) == 1 && code_file_read(file, address, code, sizeof(code)) &&
		 !memcmp(code, long_nop, sizeof(code))));
}

/* The kernel counts in the first writable mapping of that page of the file, which may be another. */
static bool is_page_shared(const struct code_file *file, u64 offset)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_W &&
		    offset >= segment.p_offset + segment.p_filesz &&
		    offset < roundup(segment.p_offset + segment.p_filesz, getpagesize()))
			return true;
	return false;
}

static struct error *add_site(struct sites *sites, const struct code_file *file,
			      const struct point *point, const struct note *note)
{
	struct wplat_probe probe = {
		.offset = code_file_offset(file, note->address, 1, PF_X),
		.semaphore = note->semaphore ?
				     code_file_offset(file, note->semaphore, sizeof(u16), PF_W) :
				     0,
		.span = point->span,
		.role = point->role,
	};
	struct error *error;

	/* The linker keeps the notes of code that it throws away, with an address near 0. */
	if (!probe.offset || note->address <= 1)
		return NULL;
	if (!is_site(file, note->address) || (note->semaphore && !probe.semaphore) ||
	    probe.semaphore % sizeof(u16))
		return error_remedy(
			error_create("the note for %s in %s does not fit its code", point->text,
				     file->path),
			"the file was changed after it was linked: probe a function instead");
	if (is_page_shared(file, probe.semaphore) && !sites->caveats.count)
		*vec_push(&sites->caveats) = error_remedy(
			error_create(
				"the kernel cannot raise the semaphore of %s in a process that starts during the recording",
				point->text),
			"start it first and use -p, or link it with -Wl,-z,separate-loadable-segments");
	error = set_id(&probe, point, note);
	if (!error)
		*vec_push(&sites->probes) = probe;
	return error;
}

struct error *sites_of_usdt(struct sites *sites, struct code_file *file, const struct point *point,
			    struct candidates *candidates)
{
	GElf_Shdr header;
	Elf_Scn *section = elf_find_section(file->elf, ".note.stapsdt", &header);
	Elf_Data *data =
		section && header.sh_size <= MAX_NOTES_BYTES ? elf_getdata(section, NULL) : NULL;
	struct error *error = NULL;
	size_t at = 0, name_at, body_at;
	GElf_Nhdr entry;

	while (data && !error && (at = gelf_getnote(data, at, &entry, &name_at, &body_at))) {
		auto_free char *shown = NULL;
		struct note note;

		if (entry.n_type != NT_STAPSDT ||
		    !read_note(file, cursor_over((u8 *)data->d_buf + body_at, entry.n_descsz),
			       &note))
			continue;
		if (!strcmp(note.provider, point->provider) &&
		    is_same_name(point->name, note.name)) {
			error = add_site(sites, file, point, &note);
			continue;
		}
		shown = xformat("usdt:%s:%s", note.provider, note.name);
		candidates_offer(candidates, point->name, note.name, shown);
		if (!strcmp(note.provider, point->provider))
			candidates_add(candidates, shown, MAX_POINT_TEXT);
	}
	return error;
}
