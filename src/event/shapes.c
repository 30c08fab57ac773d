#include "event/shapes.h"

#include "base/json_repair.h"

#include <math.h>

#define MAX_ENVELOPES 4

void shape_reader_init(ShapeReader *reader)
{
    members_init(&reader->members);
    reader->keys = g_string_new(NULL);
    reader->made = g_ptr_array_new_with_free_func(g_free);
    reader->inner = doc_parser_new();
}

void shape_reader_clear(ShapeReader *reader)
{
    g_string_free(reader->keys, TRUE);
    g_ptr_array_unref(reader->made);
    doc_parser_free(reader->inner);
}

static Text keep(ShapeReader *reader, char *text)
{
    g_ptr_array_add(reader->made, text);
    return text_of(text);
}

static bool is_redacted(Text text)
{
    return text.len == strlen("sha256:") + 64 && text_has_prefix(text, TEXT("sha256:"));
}

static Text read_text(ShapeReader *reader, DocValue value)
{
    if (doc_type(value) == DOC_INT)
        return keep(reader, g_strdup_printf("%" G_GINT64_FORMAT, doc_int(value)));
    return doc_text(value);
}

/* A number, or a string that spells one. NAN for anything else. */
static double read_number(DocValue value)
{
    if (doc_type(value) == DOC_INT || doc_type(value) == DOC_REAL)
        return doc_real(value);
    Text text = text_trim(doc_text(value));
    if (!text.len)
        return NAN;
    g_autofree char *digits = text_dup(text);
    char *end;
    double number = g_ascii_strtod(digits, &end);
    return *end ? NAN : number;
}

static bool is_blank(DocValue value)
{
    Text text = doc_text(value);
    return doc_type(value) == DOC_NULL || doc_type(value) == DOC_OBJECT ||
           (doc_type(value) == DOC_STRING && (!text_trim(text).len || is_redacted(text)));
}

void shape_read_time(DocValue value, Call *call)
{
    call->time = timestamp_parse(doc_text(value));
    if (call->time == TIME_NONE)
        call->time = timestamp_from_number(read_number(value));
    call->time_unread = call->time == TIME_NONE && !is_blank(value);
}

/* One that is no index comes out past the limit, which call_check refuses. */
static gint64 read_index(DocValue value)
{
    if (doc_type(value) == DOC_INT)
        return doc_int(value) >= 0 ? doc_int(value) : G_MAXINT64;
    if (is_blank(value))
        return CALL_NO_INDEX;
    double number = read_number(value);
    return number >= 0 && number < 0x1p53 && number == floor(number) ? (gint64)number : G_MAXINT64;
}

static gint64 read_duration(DocValue value)
{
    double number = read_number(value);
    return number >= 0 && number < 0x1p53 ? (gint64)(number + 0.5) : CALL_NO_DURATION;
}

static bool read_success(DocValue value, Call *call, GError **error)
{
    double number = doc_type(value) == DOC_BOOL ? doc_is_true(value) : read_number(value);
    if (number == 1 || text_equal_any_case(doc_text(value), TEXT("true")))
        call->outcome = OUTCOME_SUCCESS;
    else if (number == 0 || text_equal_any_case(doc_text(value), TEXT("false")))
        call->outcome = OUTCOME_FAILURE;
    else if (!is_blank(value))
        return fail(error, ERROR_INPUT, "success is neither true nor false");
    return true;
}

void shape_read_parameters(ShapeReader *reader, DocValue parameters, Call *call)
{
    Text name;
    DocValue value;
    /* A record may have its parameters twice, and the later replace all of the earlier. */
    if (doc_type(parameters) == DOC_NULL && call->keys.len)
        return;
    call->keys = call->path_key = call->path = call->command = (Text){0};
    if (doc_type(parameters) == DOC_STRING)
        parameters = json_parse_repaired(reader->inner, doc_text(parameters));
    reader->keys->len = 0;
    for (DocCursor cursor = doc_members(parameters); doc_next_member(&cursor, &name, &value);) {
        Text *wanted = call_add_parameter(call, reader->keys, name, doc_type(value) == DOC_STRING);
        if (wanted)
            *wanted = doc_text(value);
    }
}

/* A string, an object with a message, or a list of blocks with text. */
Text shape_read_message(ShapeReader *reader, DocValue value)
{
    if (doc_type(value) == DOC_OBJECT)
        return doc_text(doc_get(value, "message"));
    if (doc_type(value) != DOC_ARRAY)
        return doc_text(value);
    GString *joined = g_string_new(NULL);
    DocValue block;
    for (DocCursor cursor = doc_items(value); doc_next_item(&cursor, &block);) {
        Text text = doc_text(doc_type(block) == DOC_OBJECT ? doc_get(block, "text") : block);
        if (joined->len && text.len)
            g_string_append_c(joined, '\n');
        text_append(joined, text);
    }
    return keep(reader, g_string_free(joined, FALSE));
}

/* Every shape shares these names with faultline's own. */
static bool read_own_fields(ShapeReader *reader, Call *call, GError **error)
{
    /* Unrolled, it has no switch left to mispredict. */
#pragma GCC unroll 20
    for (int member = 0; member < CALL_FIELDS; member++) {
        if (!(reader->members.present & MEMBER_BIT(member)))
            continue;
        DocValue value = reader->members.values[member];
        switch (call_fields[member].type) {
        case FIELD_TEXT:
            *call_text(call, &call_fields[member]) = read_text(reader, value);
            break;
        case FIELD_INDEX:
            call->index = read_index(value);
            break;
        case FIELD_DURATION:
            call->duration_ms = read_duration(value);
            break;
        case FIELD_TIME:
            shape_read_time(value, call);
            break;
        case FIELD_SUCCESS:
            if (!read_success(value, call, error))
                return false;
            break;
        case FIELD_OUTCOME:
            if (outcome_parse(doc_text(value)) != OUTCOME_UNKNOWN)
                call->outcome = outcome_parse(doc_text(value));
            break;
        case FIELD_PARAMETERS:
            shape_read_parameters(reader, value, call);
            break;
        }
    }
    return true;
}

/* What follows "TOOL" and `joint` at the start of a description. */
static Text after_tool(Text description, const Call *call, Text joint)
{
    if (!text_has_prefix(description, call->tool))
        return (Text){0};
    Text rest = text_from(description, call->tool.len);
    return text_has_prefix(rest, joint) ? text_from(rest, joint.len) : (Text){0};
}

static void read_descriptions(ShapeReader *reader, Call *call)
{
    Text path = after_tool(members_text(&reader->members, MEMBER_SUMMARY), call, TEXT(" on "));
    Text command =
        after_tool(members_text(&reader->members, MEMBER_ACTION_DESCRIPTION), call, TEXT(": "));
    reader->keys->len = 0;
    if (command.len && text_equal(call->tool, TEXT("Bash")))
        *call_add_parameter(call, reader->keys, TEXT("command"), true) = command;
    else if (path.len && !text_equal(path, TEXT("unknown")))
        *call_add_parameter(call, reader->keys, TEXT("file_path"), true) = path;
}

/* What the platform's shapes have in common: two times, redaction and three kinds of identity. */
static void finish_platform(ShapeReader *reader, Call *call)
{
    DocValue fired = members_get(&reader->members, MEMBER_HOOK_FIRED_AT);
    if (call->time == TIME_NONE)
        shape_read_time(
            doc_is_present(fired) ? fired : members_get(&reader->members, MEMBER_EMITTED_AT), call);
    if (!call->id.len)
        call->id = members_text(&reader->members, MEMBER_TOOL_USE_ID);
    for (Text *text = call->texts; text < call->texts + CALL_TEXTS; text++)
        if (is_redacted(*text))
            *text = (Text){0};
    if (!call->id.len && doc_is_present(fired) && call->time != TIME_NONE)
        call->id = keep(
            reader, g_strdup_printf("%.*s@%" G_GINT64_FORMAT, TEXT_ARGS(call->tool), call->time));
}

static ShapeResult read_described(ShapeReader *reader, Call *call)
{
    if (!call->keys.len)
        read_descriptions(reader, call);
    finish_platform(reader, call);
    return SHAPE_CALL;
}

static ShapeResult read_mirror(ShapeReader *reader, Call *call)
{
    call->success_only = call->outcome == OUTCOME_UNKNOWN;
    if (doc_is_true(members_get(&reader->members, MEMBER_INTERRUPTED)))
        call->outcome = OUTCOME_DECLINED;
    else if (call->success_only)
        call->outcome = OUTCOME_SUCCESS;
    return read_described(reader, call);
}

/* False unless the hook is one that ends a call. */
static bool read_hook_outcome(Text hook, bool interrupted, Call *call)
{
    bool failed = text_equal(hook, TEXT("PostToolUseFailure"));
    call->outcome = interrupted ? OUTCOME_DECLINED : failed ? OUTCOME_FAILURE : OUTCOME_SUCCESS;
    return failed || text_equal(hook, TEXT("PostToolUse"));
}

static ShapeResult read_hook_payload(ShapeReader *reader, Call *call)
{
    const Members *members = &reader->members;
    bool interrupted =
        doc_is_true(members_get(members, MEMBER_IS_INTERRUPT)) ||
        doc_is_true(doc_get(members_get(members, MEMBER_TOOL_RESPONSE), "interrupted"));
    if (!read_hook_outcome(members_text(members, MEMBER_HOOK_EVENT_NAME), interrupted, call))
        return SHAPE_NO_CALL;
    call->id = members_text(members, MEMBER_TOOL_USE_ID);
    call->directory = members_text(members, MEMBER_CWD);
    call->message = shape_read_message(reader, members_get(members, MEMBER_ERROR));
    shape_read_parameters(reader, members_get(members, MEMBER_TOOL_INPUT), call);
    return SHAPE_CALL;
}

static void read_hook_event_parameters(ShapeReader *reader, DocValue payload, Call *call)
{
    shape_read_parameters(reader, doc_get(doc_get(payload, "tool_input_ref"), "value"), call);
    if (call->keys.len)
        return;
    DocValue name;
    for (DocCursor at = doc_items(doc_get(payload, "tool_input_keys")); doc_next_item(&at, &name);)
        call_add_parameter(call, reader->keys, doc_text(name), false);
}

static ShapeResult read_hook_event(ShapeReader *reader, Call *call)
{
    DocValue lineage = members_get(&reader->members, MEMBER_LINEAGE);
    DocValue payload = members_get(&reader->members, MEMBER_PAYLOAD);
    Text hook = members_text(&reader->members, MEMBER_HOOK_EVENT_NAME);
    hook = hook.len ? hook : doc_text(doc_get(payload, "hook_event_name"));
    bool ends = read_hook_outcome(hook, doc_is_true(doc_get(payload, "is_interrupt")), call);
    if (!ends && !text_equal(hook, TEXT("PreToolUse")))
        return SHAPE_NO_CALL;
    Text session = doc_text(doc_get(lineage, "session_id"));
    call->session = session.len ? session : call->session;
    call->agent = doc_text(doc_get(lineage, "agent_id"));
    call->id = doc_text(doc_get(lineage, "tool_use_id"));
    call->tool = doc_text(doc_get(payload, "tool_name"));
    call->duration_ms = read_duration(doc_get(payload, "duration_ms"));
    call->message = doc_text(doc_get(doc_get(payload, "error_ref"), "value"));
    gint64 exit_code = doc_int(doc_get(payload, "exit_code"));
    if (!call->message.len && exit_code)
        call->message = keep(reader, g_strdup_printf("Exit code %" G_GINT64_FORMAT, exit_code));
    read_hook_event_parameters(reader, payload, call);
    bool pairs = call->id.len && !is_redacted(call->id);
    call->part = !ends ? CALL_START : pairs && !call->keys.len ? CALL_END : CALL_WHOLE;
    call->outcome = ends ? call->outcome : OUTCOME_UNKNOWN;
    call->index = CALL_NO_INDEX;
    finish_platform(reader, call);
    return ends || pairs ? SHAPE_CALL : SHAPE_NO_CALL;
}

/* The first row with a member that the object has decides. With none, it is our own shape. */
static const struct {
    guint64 any_of;
    ShapeResult (*read)(ShapeReader *reader, Call *call);
} shapes[] = {
    {MEMBER_BIT(MEMBER_LINEAGE), read_hook_event},
    {MEMBER_BIT(MEMBER_HOOK_SOURCE), read_mirror},
    {MEMBER_BIT(MEMBER_HOOK_EVENT_NAME), read_hook_payload},
    {MEMBER_BIT(MEMBER_SUMMARY) | MEMBER_BIT(MEMBER_EMITTED_AT) | MEMBER_BIT(MEMBER_HOOK_FIRED_AT) |
         MEMBER_BIT(MEMBER_TOOL_USE_ID),
     read_described},
};

static bool is_wrapper(const Members *members)
{
    return !(members->present & (MEMBER_BIT(MEMBER_TOOL_NAME) | MEMBER_BIT(MEMBER_LINEAGE))) &&
           doc_type(members_get(members, MEMBER_PAYLOAD)) == DOC_OBJECT;
}

/* stream-json reports a running tool in lines that have both a type and a tool_name. */
static bool is_transcript_line(const Members *members)
{
    return members_text(members, MEMBER_TYPE).len &&
           (!(members->present & MEMBER_BIT(MEMBER_TOOL_NAME)) ||
            members->present & MEMBER_BIT(MEMBER_UUID));
}

ShapeResult shape_read(ShapeReader *reader, DocValue object, Call *call, GError **error)
{
    Members *members = &reader->members;
    if (reader->made->len)
        g_ptr_array_set_size(reader->made, 0);
    members_read(members, object);
    for (int i = 0; i < MAX_ENVELOPES && is_wrapper(members); i++)
        members_read(members, members_get(members, MEMBER_PAYLOAD));
    if (is_transcript_line(members))
        return SHAPE_TRANSCRIPT;
    call_clear(call);
    if (!read_own_fields(reader, call, error))
        return SHAPE_REFUSED;
    size_t i = 0;
    while (i < G_N_ELEMENTS(shapes) && !(members->present & shapes[i].any_of))
        i++;
    if (i < G_N_ELEMENTS(shapes) && shapes[i].read(reader, call) == SHAPE_NO_CALL)
        return SHAPE_NO_CALL;
    return call_check(call, error) ? SHAPE_CALL : SHAPE_REFUSED;
}
