/* SPDX-License-Identifier: GPL-2.0-only */
/* The events that a recording samples, when they are more than one that stands for time. */
#ifndef WPLAT_CAPTURE_EVENT_SAMPLED_H
#define WPLAT_CAPTURE_EVENT_SAMPLED_H

#include "capture/event/event.h"
#include "store/events.h"

#define MAX_SAMPLED_EVENTS FORMAT_MAX_GROUP

enum event_unit event_unit(const struct event *event);
/* Whether it is only read, at the samples of its group's leader. */
bool event_is_member(const struct event *event);

/*
 * Asks the kernel whether it could sample the event, or read it if it is a member. Where only user
 * mode is allowed, the event is narrowed to that.
 */
struct error *event_try_sampling(struct event *event);
/* Each event's id in the recording is its index. */
void events_declare(const event_vec *events, struct writer *writer);

#endif
