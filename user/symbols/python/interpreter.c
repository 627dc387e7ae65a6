// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "symbols/elf.h"
#include "symbols/python/interpreter.h"
#include "symbols/python/layouts.h"

#define RELEASE_CANDIDATE 0xc

enum landmark {
	RUNTIME,
	CODE_TYPE,
	VERSION, /* from 3.11 on */
	SINCE_3_9,
	SINCE_3_10,
	DEBUG_ONLY,
	NR_LANDMARKS
};

static const char *const landmark_names[NR_LANDMARKS] = {
	"_PyRuntime",	   "PyCode_Type", "Py_Version",
	"PyFrame_GetBack", "PyIter_Send", "_Py_NegativeRefcount",
};

struct search {
	Elf *elf;
	int fd;
	u64 found[NR_LANDMARKS]; /* addresses */
	struct python_loop *loop;
};

/* Most files are ruled out by one pass over their names. */
static void read_symbols(struct search *search, const char *table)
{
	GElf_Shdr header;
	Elf_Scn *section = elf_find_section(search->elf, table, &header);
	Elf_Data *names =
		section ? elf_rawdata(elf_getscn(search->elf, header.sh_link), NULL) : NULL;
	Elf_Data *symbols;
	GElf_Sym symbol;

	if (!names || !names->d_buf ||
	    !memmem(names->d_buf, names->d_size, PYTHON_LOOP_NAME, sizeof(PYTHON_LOOP_NAME)))
		return;
	symbols = elf_getdata(section, NULL);
	for (int i = 1; gelf_getsym(symbols, i, &symbol); i++) {
		const char *name = elf_strptr(search->elf, header.sh_link, symbol.st_name);

		if (!name || symbol.st_shndx == SHN_UNDEF || (*name != '_' && *name != 'P'))
			continue;
		python_loop_add(search->loop, name, symbol.st_value, symbol.st_size);
		for (int landmark = 0; landmark < NR_LANDMARKS; landmark++)
			if (!strcmp(name, landmark_names[landmark]))
				search->found[landmark] = symbol.st_value;
	}
}

/* As much as the file has of the @size bytes at @address. */
static struct cursor read_data(const struct search *search, u64 address, void *to, size_t size)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(search->elf, i, &header); i++) {
		u64 offset = address - header.p_vaddr;
		ssize_t got;

		if (header.p_type != PT_LOAD || offset >= header.p_filesz)
			continue;
		got = pread(search->fd, to, MIN(size, header.p_filesz - offset),
			    (off_t)(header.p_offset + offset));
		return cursor_over(to, MAX(got, 0));
	}
	return cursor_over(to, 0);
}

/* As PY_VERSION_HEX, or 0. */
static u32 read_version(const struct search *search)
{
	struct cursor version;
	u32 bytes;

	if (search->found[VERSION]) {
		version = read_data(search, search->found[VERSION], &bytes, sizeof(bytes));
		return cursor_u32(&version);
	}
	return search->found[SINCE_3_10] ? 0x030a00f0 : search->found[SINCE_3_9] ? 0x030900f0 : 0;
}

static void set_addresses(const struct search *search, struct wplat_python *layout)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(search->elf, i, &header); i++) {
		if (header.p_type != PT_LOAD || !(header.p_flags & PF_X))
			continue;
		layout->text_offset = header.p_offset;
		layout->runtime = (s64)(search->found[RUNTIME] - header.p_vaddr);
		layout->code_type = (s64)(search->found[CODE_TYPE] - header.p_vaddr);
		return;
	}
}

static enum python_support judge(const struct search *search, struct wplat_python *layout)
{
	u32 version = read_version(search), minor = version >> 24 == 3 ? (u8)(version >> 16) : 0;
	u8 bytes[PYTHON_DESCRIPTION_BYTES];
	struct cursor runtime = read_data(search, search->found[RUNTIME], bytes, sizeof(bytes));

	layout->version = minor;
	if (gelf_getclass(search->elf) != ELFCLASS64)
		return PYTHON_32_BIT;
	/* A layout changes until the first release candidate. */
	if (!python_layout(minor) || (version >> 4 & 15) < RELEASE_CANDIDATE)
		return PYTHON_UNKNOWN_VERSION;
	if (search->found[DEBUG_ONLY])
		return PYTHON_DEBUG_BUILD;
	if (python_layout_is_free_threaded(runtime))
		return PYTHON_FREE_THREADED;
	*layout = *python_layout(minor);
	set_addresses(search, layout);
	return search->found[RUNTIME] && python_layout_complete(layout, runtime) ?
		       PYTHON_SUPPORTED :
		       PYTHON_UNKNOWN_LAYOUT;
}

enum python_support python_interpreter_read(int fd, struct python_interpreter *interpreter)
{
	struct search search = { elf_open_mapped(fd), fd, .loop = &interpreter->loop };
	GElf_Shdr unused;

	*interpreter = (struct python_interpreter){};
	if (!search.elf)
		return PYTHON_ABSENT;
	read_symbols(&search, ".dynsym");
	/* A program that embeds Python may export nothing. From 3.10 on it has this section. */
	if (interpreter->loop.count || elf_find_section(search.elf, ".PyRuntime", &unused))
		read_symbols(&search, ".symtab");
	if (interpreter->loop.count && search.found[CODE_TYPE])
		interpreter->support = judge(&search, &interpreter->layout);
	elf_end(search.elf);
	return interpreter->support;
}

char *python_interpreter_note(const struct python_interpreter *interpreter, const char *path)
{
	static const char *const builds[] = {
		[PYTHON_UNKNOWN_LAYOUT] = "a build with an unknown layout",
		[PYTHON_DEBUG_BUILD] = "a debug build",
		[PYTHON_FREE_THREADED] = "a free-threaded build",
		[PYTHON_32_BIT] = "a 32-bit build",
	};
	unsigned int minor = interpreter->layout.version;
	auto_free char *version = minor ? xformat("Python 3.%u", minor) : xformat("Python");
	const char *build = builds[interpreter->support];

	if (!build)
		build = python_layout(minor) ? "an alpha or a beta" : "an unknown release";
	return xformat(
		"%s is %s of %s, so it has only native frames: wplat reads the usual builds of 3.%d to 3.%d",
		path, build, version, PYTHON_OLDEST, PYTHON_NEWEST);
}
