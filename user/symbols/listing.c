// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/stat.h>

#include "symbols/binary.h"
#include "symbols/listing.h"
#include "util/map.h"
#include "util/path_walk.h"

#define LONGEST_INSTRUCTION 15
#define MAX_SCRIPT_LINES (1 << 20)
#define OTHER_BINARY                                                            \
	"record again, or name a copy of the recorded one with --binary FILE\n" \
	"wplat report -s srcline needs no binary"

struct builder {
	struct listing *listing;
	const struct listing_request *request;
	bool stripped;
	struct binary *binary;
	struct interner paths;
	source_place_vec places;
};

/* Where the code at @address was compiled. libdw has put a relative folder in its paths already. */
static const char *folder_at(struct lines *lines, u64 address)
{
	const char *folder = lines_folder(lines, address);

	return folder && *folder == '/' ? folder : "";
}

/*
 * objdump ends a line with "ADDRESS <SYMBOL+0xOFFSET>". In a stripped file that symbol is only the
 * nearest one that is left, so we name the address ourselves, or not at all.
 */
static char *with_true_target(const struct builder *builder, const char *text)
{
	const char *label = strstr(text, " <"), *digits, *name;
	u64 address, start;

	if (!builder->stripped || !label || !strstr(label, "0x"))
		return xformat("%s", text);
	digits = memrchr(text, ' ', label - text) ?: text;
	address = strtoull(digits, NULL, 16);
	name = binary_function(builder->binary, address, &start);
	return name ? xformat("%.*s <%s+0x%llx>", (int)(label - text), text, name,
			      address - start) :
		      xstrndup_text(text, label - text);
}

static void add_instruction(u64 address, const char *text, void *context)
{
	struct builder *builder = context;
	struct listing *listing = builder->listing;
	struct instruction instruction = { .address = address,
					   .text = with_true_target(builder, text) };
	const struct source_place *place;
	bool added = false;

	binary_places(builder->binary, address, &builder->places);
	place = &builder->places.at[builder->places.count - 1];
	if (place->file && place->line) {
		instruction.file =
			1 + interner_add(&builder->paths, place->file, strlen(place->file), &added);
		instruction.line = place->line;
	}
	if (added)
		source_file_init(vec_push(&listing->files),
				 folder_at(&builder->binary->lines, address), place->file,
				 builder->request->prefix);
	*vec_push(&listing->instructions) = instruction;
}

static struct error *check_identity(const struct listing_request *request, Elf *elf, time_t built)
{
	char found[BUILD_ID_HEX_SIZE];

	elf_build_id(elf, found);
	if (strcmp(found, request->build_id) != 0)
		return error_remedy(
			error_create(
				"%s is not the binary that was recorded: its build id is %s, and not %s",
				request->path, *found ? found : "none",
				*request->build_id ? request->build_id : "none"),
			OTHER_BINARY);
	if (!*found && request->recorded && built > request->recorded)
		return error_remedy(
			error_create("%s has no build id, and has changed since it was recorded",
				     request->path),
			OTHER_BINARY);
	return NULL;
}

static u64 function_end(struct binary *binary, const struct listing_request *request)
{
	const struct function *function = binary_extent(binary, request->last);

	return function ? function->start + function->size : request->last + LONGEST_INSTRUCTION;
}

static struct error *disassemble(struct listing *listing, const struct listing_request *request,
				 int fd, Elf *elf)
{
	struct builder builder = { .listing = listing, .request = request };
	struct error *error = NULL;
	GElf_Shdr unused;

	builder.stripped = !elf_find_section(elf, ".symtab", &unused);
	builder.binary = binary_create(elf, -1, false, request->path, 0);
	if (builder.binary)
		error = objdump_run(&request->objdump, fd, request->start,
				    function_end(builder.binary, request), add_instruction,
				    &builder);
	if (!error && !listing->instructions.count)
		error = error_remedy(
			error_create("%s has no code at %#llx", request->path, request->start),
			"name the program itself, and not its debug file");
	binary_destroy(builder.binary);
	interner_deinit(&builder.paths);
	vec_deinit(&builder.places);
	return error;
}

struct error *listing_init(struct listing *listing, const struct listing_request *request)
{
	auto_close int fd = path_open_regular(request->path);
	struct error *error;
	struct stat status;
	Elf *elf;

	*listing = (struct listing){};
	if (fd < 0 && errno == ELOOP)
		return error_remedy(
			error_create("cannot read %s: it is behind another user's link, or a loop",
				     request->path),
			"name the file itself with --binary FILE");
	if (fd < 0 || fstat(fd, &status))
		return error_remedy(error_from_errno("cannot read %s", request->path),
				    OTHER_BINARY);
	listing->built = status.st_mtime;
	elf = elf_open(fd);
	if (!elf)
		return error_remedy(error_create("%s is no program or library", request->path),
				    OTHER_BINARY);
	error = check_identity(request, elf, listing->built);
	if (!error)
		return disassemble(listing, request, fd, elf);
	elf_end(elf);
	return error;
}

void listing_init_script(struct listing *listing, const struct listing_request *request)
{
	*listing = (struct listing){ .of_script = true };
	source_file_init(vec_push(&listing->files), "", request->path, request->prefix);
	for (u64 i = 0; i <= MIN(request->last - request->start, MAX_SCRIPT_LINES); i++)
		*vec_push(&listing->instructions) = (struct instruction){
			.address = request->start + i, .file = 1, .line = request->start + i
		};
}

void listing_deinit(struct listing *listing)
{
	vec_for_each(instruction, &listing->instructions)
		free(instruction->text);
	vec_for_each(file, &listing->files)
		source_file_deinit(file);
	vec_deinit(&listing->instructions);
	vec_deinit(&listing->files);
}
