// SPDX-License-Identifier: GPL-2.0-only
#include <linux/hash.h>
#include <linux/user_namespace.h>

#include "compat/compat.h"
#include "interpreter.h"

/* Libraries are mapped from the top down, and a program's own come first. */
#define MAX_MAPPINGS 2048
#define MAPPINGS_PER_SAMPLE 16 /* on average, in a process that keeps changing them */

#define peek(to, from) (!copy_from_kernel_nofault(&(to), &(from), sizeof(to)))

/* Nothing holds @inode, so it may have been freed, or may be no inode at all. */
static bool identify(struct wplat_file_id *id, const struct inode *inode)
{
	const struct super_block *sb;

	id->inode = 0;
	return inode &&
	       !copy_from_kernel_nofault(&id->inode, &inode->i_ino, sizeof(inode->i_ino)) &&
	       peek(id->size, inode->i_size) && peek(sb, inode->i_sb) &&
	       peek(id->device, sb->s_dev);
}

static bool same_file(const struct wplat_file_id *a, const struct wplat_file_id *b)
{
	return a->inode == b->inode && a->size == b->size && a->device == b->device;
}

static unsigned int nr_interpreters(const struct wplat_interpreters *table)
{
	/* Pairs with wplat_interpreter_add(). */
	return smp_load_acquire(&table->count);
}

/* The latest entry wins, since a file can be written over. */
static const struct wplat_interpreter *find_by_id(const struct wplat_interpreters *table,
						  const struct wplat_file_id *id)
{
	for (unsigned int i = nr_interpreters(table); i--;)
		if (same_file(&table->at[i].mapped, id) || same_file(&table->at[i].opened, id))
			return &table->at[i];
	return NULL;
}

static const struct wplat_interpreter *find_by_file(const struct wplat_interpreters *table,
						    const struct file *file)
{
	const struct inode *inode;
	struct wplat_file_id id;

	if (!file || !peek(inode, file->f_inode) || !identify(&id, inode))
		return NULL;
	return find_by_id(table, &id);
}

int wplat_interpreter_add(struct wplat_interpreters *table, struct file *file,
			  const struct wplat_python *layout, bool any_user)
{
	struct wplat_interpreter new = {
		.layout = *layout,
		.any_user = any_user,
		.uid = current_uid(),
		.gid = current_gid(),
	};
	const struct wplat_interpreter *old;

	identify(&new.opened, file_inode(file));
	identify(&new.mapped, d_real_inode(file->f_path.dentry));
	/* Every container of one image has the same file under another number. */
	old = find_by_id(table, &new.mapped);
	if (old && !memcmp(&old->layout, layout, sizeof(*layout)))
		return 0;
	if (table->count == WPLAT_PYTHON_MAX_FILES)
		return -ENOSPC;
	table->at[table->count] = new;
	/* Pairs with nr_interpreters(). */
	smp_store_release(&table->count, table->count + 1);
	return 0;
}

/* Takes no lock, so it works in any context. */
static bool match_program(struct wplat_interpreter_match *match,
			  const struct wplat_interpreters *table, struct mm_struct *mm)
{
	const struct wplat_interpreter *found = find_by_file(table, rcu_dereference(mm->exe_file));

	if (found) {
		match->interpreter = found;
		match->text = mm->start_code;
	}
	return found;
}

/* Under RCU alone a mapping may be changing, but then so is the stamp, and this is done again. */
static bool match_mapping(struct wplat_interpreter_match *match,
			  const struct wplat_interpreters *table, const struct vm_area_struct *vma)
{
	const struct wplat_interpreter *found;
	u64 into;

	if (!(vma->vm_flags & VM_EXEC))
		return false;
	found = find_by_file(table, READ_ONCE(vma->vm_file));
	if (!found)
		return false;
	into = found->layout.text_offset - ((u64)vma->vm_pgoff << PAGE_SHIFT);
	if (into >= vma->vm_end - vma->vm_start)
		return false;
	match->interpreter = found;
	match->text = vma->vm_start + into;
	return true;
}

/* Returns false if the mappings cannot be looked at just now. */
static bool match_library(struct wplat_interpreter_match *match,
			  const struct wplat_interpreters *table, struct mm_struct *mm)
{
	WPLAT_COMPAT_VMAS_FROM_TOP(iterator, mm);
	struct vm_area_struct *vma;
	unsigned int count = 0;

	if (match->skip_mappings) {
		match->skip_mappings--;
		return false;
	}
	if (!wplat_compat_mappings_trylock(mm))
		return false;
	match->interpreter = NULL;
	do
		vma = wplat_compat_vma_prev(&iterator);
	while (vma && !match_mapping(match, table, vma) && ++count < MAX_MAPPINGS);
	wplat_compat_mappings_unlock(mm);
	/* A process that is still loading its libraries has few mappings, and is not held back. */
	if (count > 4 * MAPPINGS_PER_SAMPLE)
		match->skip_mappings = count / MAPPINGS_PER_SAMPLE;
	return true;
}

/* Nothing is searched until the process maps or unmaps code, or the table grows. */
void wplat_interpreter_update_match(struct wplat_interpreter_match *match,
				    const struct wplat_interpreters *table, bool from_user)
{
	struct mm_struct *mm = current->mm;
	unsigned int count = nr_interpreters(table);
	u32 stamp = READ_ONCE(mm->exec_vm) * (WPLAT_PYTHON_MAX_FILES + 1) + count;

	lockdep_assert_irqs_disabled();
	if (match->exec_id != (u16)current->self_exec_id)
		*match = (struct wplat_interpreter_match){ .exec_id = current->self_exec_id };
	if (likely(match->stamp == stamp) || !count)
		return;
	rcu_read_lock();
	/* An NMI in the kernel may have stopped a change to the mappings, which it would wait for. */
	if (match_program(match, table, mm) ||
	    ((from_user || !in_nmi()) && match_library(match, table, mm)))
		match->stamp = stamp;
	rcu_read_unlock();
}

/* A layout can point anywhere in a process, so the rule is that of ptrace. */
bool wplat_interpreter_may_read(const struct wplat_interpreter *interpreter)
{
	const struct cred *cred = current_real_cred();
	kuid_t uid = interpreter->uid;
	kgid_t gid = interpreter->gid;

	if (interpreter->any_user)
		return true;
	return uid_eq(cred->uid, uid) && uid_eq(cred->euid, uid) && uid_eq(cred->suid, uid) &&
	       gid_eq(cred->gid, gid) && gid_eq(cred->egid, gid) && gid_eq(cred->sgid, gid) &&
	       (cap_isclear(cred->cap_permitted) ||
		(cred->user_ns != &init_user_ns && uid_eq(cred->user_ns->owner, uid))) &&
	       wplat_compat_is_dumpable();
}
