// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>

#include "symbols/dwarf_name.h"
#include "symbols/dwarf_sections.h"
#include "util/demangle.h"

#define MAX_REFERENCES 8
#define MAX_SCOPES 32 /* around one function, and those that it is local to */
#define MAX_PART_LENGTH 2048

/* What an entry and those that it refers to say of one function or class. */
struct identity {
	const char *mangled;
	const char *name;
	Dwarf_Die declaration; /* the last of them, which lies in its scope */
};

static const char *text_of(Dwarf_Die *die, u32 name)
{
	Dwarf_Attribute attribute;

	return dwarf_text(dwarf_attr(die, name, &attribute));
}

static bool follow(Dwarf_Die *die, u32 name)
{
	Dwarf_Attribute attribute;
	Dwarf_Die target;

	if (!dwarf_attr(die, name, &attribute))
		return false;
	/* libdw 0.188 looks for DWARF 5's shared entries in the wrong file. They are otherwise GNU's. */
	if (attribute.form == DW_FORM_ref_sup4)
		attribute.form = DW_FORM_GNU_ref_alt;
	if (attribute.form == DW_FORM_ref_sup8 || !dwarf_formref_die(&attribute, &target))
		return false;
	*die = target;
	return true;
}

static struct identity identify(Dwarf_Die die)
{
	struct identity found = {};

	for (int followed = 0; followed < MAX_REFERENCES; followed++) {
		found.mangled =
			text_of(&die, DW_AT_linkage_name) ?: text_of(&die, DW_AT_MIPS_linkage_name);
		found.name = found.name ?: text_of(&die, DW_AT_name);
		found.declaration = die;
		if (found.mangled ||
		    !(follow(&die, DW_AT_abstract_origin) || follow(&die, DW_AT_specification) ||
		      follow(&die, DW_AT_signature)))
			break;
	}
	return found;
}

/* Entries are stored in order, so the child that holds @die is the last that starts by it. */
static bool find_parent(Dwarf_Die *die, Dwarf_Die *parent)
{
	Dwarf_Die child, next;

	if (!dwarf_diecu(die, parent, NULL, NULL))
		return false;
	for (int depth = 0; depth < MAX_SCOPES && !dwarf_child(parent, &child); depth++) {
		while (child.addr < die->addr && !dwarf_siblingof(&child, &next) &&
		       next.addr > child.addr && next.addr <= die->addr)
			child = next;
		if (child.addr == die->addr)
			return depth;
		*parent = child;
	}
	return false;
}

static int line_of(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Word line;

	return dwarf_formudata(dwarf_attr(die, DW_AT_decl_line, &attribute), &line) ? 0 : (int)line;
}

/* The demangler numbers a function's lambdas, but DWARF has only their lines. */
static char *spell_scope(struct identity *scope, struct identity *member)
{
	int tag = dwarf_tag(&scope->declaration), line;

	if (scope->mangled && tag == DW_TAG_subprogram)
		return demangle(scope->mangled);
	if (scope->name)
		return xformat("%.*s", MAX_PART_LENGTH, scope->name);
	if (tag == DW_TAG_namespace)
		return xformat("(anonymous namespace)");
	line = line_of(&scope->declaration) ?: line_of(&member->declaration);
	return xformat(line ? "{%s at line %d}" : "{%s}",
		       member->name && !strncmp(member->name, "operator()", 10) ? "lambda" :
										  "unnamed type",
		       line);
}

static char *qualify(struct identity member)
{
	char *name = xformat("%.*s", MAX_PART_LENGTH, member.name);
	Dwarf_Die parent;

	for (int depth = 0; depth < MAX_SCOPES && find_parent(&member.declaration, &parent);
	     depth++) {
		struct identity scope = { .declaration = parent };

		if (dwarf_tag(&parent) != DW_TAG_lexical_block) {
			auto_free char *inner = name, *outer = NULL;

			scope = identify(parent);
			outer = spell_scope(&scope, &member);
			name = xformat("%s::%s", outer, inner);
		}
		if (scope.mangled && dwarf_tag(&parent) == DW_TAG_subprogram)
			break;
		member = scope;
	}
	return name;
}

/* Finding an entry's scopes means a search of its unit, which C can be spared. */
static bool has_scopes(Dwarf_Die *die)
{
	Dwarf_Die unit;
	int language = dwarf_diecu(die, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;

	return language != DW_LANG_C89 && language != DW_LANG_C && language != DW_LANG_C99 &&
	       language != DW_LANG_C11 && language != DW_LANG_Go;
}

const char *dwarf_names_get(struct dwarf_names *names, Dwarf_Die *function)
{
	struct identity found = identify(*function);
	size_t key = (size_t)found.declaration.addr;

	if (found.mangled || !found.name || !has_scopes(&found.declaration))
		return found.mangled ?: found.name;
	if (!map_get(&names->by_entry, key))
		map_set_pointer(&names->by_entry, key, qualify(found));
	return map_get_pointer(&names->by_entry, key);
}

void dwarf_names_deinit(struct dwarf_names *names)
{
	map_for_each(slot, &names->by_entry)
		free(map_slot_pointer(slot));
	map_deinit(&names->by_entry);
}
