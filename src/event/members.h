/* The members of one JSON object that any input shape knows, found in one pass over it. */
#pragma once

#include "base/document.h"
#include "event/call.h"

/* The first CALL_FIELDS members are those of call_fields. */
typedef enum {
    MEMBER_PAYLOAD = CALL_FIELDS,
    MEMBER_LINEAGE,
    MEMBER_SUMMARY,
    MEMBER_ACTION_DESCRIPTION,
    MEMBER_EMITTED_AT,
    MEMBER_HOOK_SOURCE,
    MEMBER_HOOK_FIRED_AT,
    MEMBER_HOOK_EVENT_NAME,
    MEMBER_INTERRUPTED,
    MEMBER_TOOL_USE_ID,
    MEMBER_TOOL_INPUT,
    MEMBER_TOOL_RESPONSE,
    MEMBER_ERROR,
    MEMBER_IS_INTERRUPT,
    MEMBER_CWD,
    MEMBER_TYPE,
    MEMBER_MESSAGE,
    MEMBER_DATA,
    MEMBER_CAMEL_SESSION_ID,
    MEMBER_CAMEL_AGENT_ID,
    MEMBER_IS_SIDECHAIN,
    MEMBER_UUID,
    MEMBER_PARENT_UUID,
    MEMBER_PARENT_TOOL_USE_ID,
    MEMBER_TOOL_DENIAL_KIND,
    MEMBER_TOOL_RESULT_META,
    MEMBER_COUNT,
    MEMBER_SESSION_ID = 0,
    MEMBER_TOOL_NAME = 4,
    MEMBER_TIMESTAMP = 11,
} Member;

#define MEMBER_BIT(member) ((guint64)1 << (member))

typedef struct {
    guint64 present; /* a bit for each member that is there and not null */
    DocValue values[MEMBER_COUNT];
    Text names[MEMBER_COUNT];
    guint8 slots[256]; /* a member plus one, by a hash of its name */
} Members;

/* Once, before the first members_read. */
void members_init(Members *members);

/* Names match in any letter case. */
void members_read(Members *members, DocValue object);

static inline DocValue members_get(const Members *members, Member member)
{
    return members->present & MEMBER_BIT(member) ? members->values[member] : (DocValue){0};
}

static inline Text members_text(const Members *members, Member member)
{
    return doc_text(members_get(members, member));
}
