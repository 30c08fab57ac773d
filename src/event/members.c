#include "event/members.h"

static const char *const other_names[MEMBER_COUNT] = {
    [MEMBER_PAYLOAD] = "payload",
    [MEMBER_LINEAGE] = "lineage",
    [MEMBER_SUMMARY] = "summary",
    [MEMBER_ACTION_DESCRIPTION] = "action_description",
    [MEMBER_EMITTED_AT] = "emitted_at",
    [MEMBER_HOOK_SOURCE] = "hook_source",
    [MEMBER_HOOK_FIRED_AT] = "hook_fired_at",
    [MEMBER_HOOK_EVENT_NAME] = "hook_event_name",
    [MEMBER_INTERRUPTED] = "interrupted",
    [MEMBER_TOOL_USE_ID] = "tool_use_id",
    [MEMBER_TOOL_INPUT] = "tool_input",
    [MEMBER_TOOL_RESPONSE] = "tool_response",
    [MEMBER_ERROR] = "error",
    [MEMBER_IS_INTERRUPT] = "is_interrupt",
    [MEMBER_CWD] = "cwd",
    [MEMBER_TYPE] = "type",
    [MEMBER_MESSAGE] = "message",
    [MEMBER_DATA] = "data",
    [MEMBER_CAMEL_SESSION_ID] = "sessionId",
    [MEMBER_CAMEL_AGENT_ID] = "agentId",
    [MEMBER_IS_SIDECHAIN] = "isSidechain",
    [MEMBER_UUID] = "uuid",
    [MEMBER_PARENT_UUID] = "parentUuid",
    [MEMBER_PARENT_TOOL_USE_ID] = "parent_tool_use_id",
    [MEMBER_TOOL_DENIAL_KIND] = "toolDenialKind",
    [MEMBER_TOOL_RESULT_META] = "tool_result_meta",
};

G_STATIC_ASSERT(MEMBER_COUNT <= 64);

static guint8 first_slot(Text name)
{
    size_t first = (guchar)name.data[0] | 0x20;
    size_t last = (guchar)name.data[name.len - 1] | 0x20;
    return (guint8)(name.len * 29 + first * 7 + last * 3);
}

void members_init(Members *members)
{
    *members = (Members){0};
    for (Member member = 0; member < MEMBER_COUNT; member++) {
        Text name =
            member < MEMBER_PAYLOAD ? call_fields[member].name : text_of(other_names[member]);
        guint8 slot = first_slot(name);
        while (members->slots[slot])
            slot++;
        members->slots[slot] = (guint8)(member + 1);
        members->names[member] = name;
    }
    g_assert(text_equal(members->names[MEMBER_SESSION_ID], TEXT("session_id")) &&
             text_equal(members->names[MEMBER_TOOL_NAME], TEXT("tool_name")) &&
             text_equal(members->names[MEMBER_TIMESTAMP], TEXT("timestamp")));
}

static Member find(const Members *members, Text key)
{
    for (guint8 slot = first_slot(key); members->slots[slot]; slot++) {
        Member member = members->slots[slot] - 1;
        Text name = members->names[member];
        if (text_equal_short(name, key) || text_equal_any_case(name, key))
            return member;
    }
    return MEMBER_COUNT;
}

void members_read(Members *members, DocValue object)
{
    guint64 present = 0;
    Text key;
    DocValue value;
    for (DocCursor cursor = doc_members(object); doc_next_member(&cursor, &key, &value);) {
        if (!key.len || doc_type(value) == DOC_NULL)
            continue;
        Member member = find(members, key);
        if (member == MEMBER_COUNT)
            continue;
        members->values[member] = value;
        present |= MEMBER_BIT(member);
    }
    members->present = present;
}
