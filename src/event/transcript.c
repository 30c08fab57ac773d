#include "event/transcript.h"

#include "base/keyed.h"
#include "event/joiner.h"

/* Claude Code gives a command ten minutes. A longer span is mostly a wait for someone to approve.
 */
#define LONGEST_COMMAND (11 * G_TIME_SPAN_MINUTE)

/* A hash, and the text that it stands for. */
typedef struct {
    guint64 key;
    Text text;
} Known;

struct Transcripts {
    Joiner *joiner;
    Keyed seen;   /* call ids: a forked session repeats its history under a new session id */
    Keyed roots;  /* a session's first directory */
    Keyed chains; /* a side chain's line to the name of its chain */
    GStringChunk *strings;
    Text root, chain; /* of the current line */
    void (*output)(void *data, const Call *call);
    void *data;
};

/* Newer versions say beside its result why a call did not run: for the line, or for each call id.
 */
static void read_denials(const Members *members, Keyed *denials)
{
    DocValue note;
    DocCursor at = doc_items(members_get(members, MEMBER_TOOL_RESULT_META));
    while (doc_next_item(&at, &note)) {
        guint64 key = text_hash(doc_text(doc_get(note, "id")), 0);
        if (!keyed_find(denials, sizeof(Known), key))
            ((Known *)keyed_add(denials, sizeof(Known), key))->text =
                doc_text(doc_get(note, "non_execution_kind"));
    }
}

/* A hook or a user may refuse in any words. Of a cancelled call, the message says more. */
static void decline(Call *call, Text kind)
{
    call->outcome = OUTCOME_DECLINED;
    if (text_equal(kind, TEXT("user-rejected")))
        call->error_type = TEXT("user_rejected");
    else if (!text_equal(kind, TEXT("interrupted")) && !text_equal(kind, TEXT("cancelled")))
        call->error_type = TEXT("not_permitted");
}

static void read_error(ShapeReader *reader, Keyed *denials, DocValue block, Call *call)
{
    call->outcome = OUTCOME_FAILURE;
    call->message = shape_read_message(reader, doc_get(block, "content"));
    const Known *noted = keyed_find(denials, sizeof *noted, text_hash(call->id, 0));
    Text denial = noted ? noted->text : members_text(&reader->members, MEMBER_TOOL_DENIAL_KIND);
    if (denial.len)
        decline(call, denial);
}

/* True if it adds a record. */
static bool read_block(ShapeReader *reader, Keyed *denials, DocValue block, Call call, Batch *batch)
{
    Text type = doc_text(doc_get(block, "type"));
    if (text_equal(type, TEXT("tool_use"))) {
        call.part = CALL_START;
        call.id = doc_text(doc_get(block, "id"));
        call.tool = doc_text(doc_get(block, "name"));
        shape_read_parameters(reader, doc_get(block, "input"), &call);
        g_autoptr(GError) error = NULL;
        if (!call_check(&call, &error)) {
            batch_add_bad(batch, error->message);
            return true;
        }
    } else if (text_equal(type, TEXT("tool_result"))) {
        call.part = CALL_END;
        call.id = doc_text(doc_get(block, "tool_use_id"));
        call.outcome = OUTCOME_SUCCESS;
        if (doc_is_true(doc_get(block, "is_error")))
            read_error(reader, denials, block, &call);
    }
    if (call.id.len)
        batch_add(batch, RECORD_BLOCK, &call);
    return call.id.len > 0;
}

static Text either(const Members *members, Member one, Member other)
{
    Text text = members_text(members, one);
    return text.len ? text : members_text(members, other);
}

void transcript_read_line(ShapeReader *reader, Batch *batch)
{
    const Members *members = &reader->members;
    Call call;
    call_clear(&call);
    call.session = either(members, MEMBER_CAMEL_SESSION_ID, MEMBER_SESSION_ID);
    call.agent = either(members, MEMBER_CAMEL_AGENT_ID, MEMBER_PARENT_TOOL_USE_ID);
    call.directory = members_text(members, MEMBER_CWD);
    DocValue message = members_get(members, MEMBER_MESSAGE);
    DocValue time = members_get(members, MEMBER_TIMESTAMP);
    DocValue data = members_get(members, MEMBER_DATA);
    if (text_equal(doc_text(doc_get(data, "type")), TEXT("agent_progress"))) {
        DocValue inner = doc_get(data, "message");
        message = doc_get(inner, "message");
        time = doc_is_present(doc_get(inner, "timestamp")) ? doc_get(inner, "timestamp") : time;
        call.agent = doc_text(doc_get(data, "agentId"));
        call.agent = call.agent.len ? call.agent : TEXT("progress");
    }
    Record *line = batch_add(batch, RECORD_LINE, &call);
    if (!call.agent.len && doc_is_true(members_get(members, MEMBER_IS_SIDECHAIN))) {
        line->uuid = text_hash(members_text(members, MEMBER_UUID), 0);
        line->parent = text_hash(members_text(members, MEMBER_PARENT_UUID), 0);
    }
    shape_read_time(time, &call);
    Keyed denials = {0};
    read_denials(members, &denials);
    DocValue block;
    for (DocCursor at = doc_items(doc_get(message, "content")); doc_next_item(&at, &block);)
        if (read_block(reader, &denials, block, call, batch) && !batch_has_room(batch))
            break;
    keyed_clear(&denials);
}

static void on_joined(void *data, const Call *joined, gint64 started_at)
{
    Transcripts *transcripts = data;
    if (joined->part != CALL_WHOLE || !keyed_mark(&transcripts->seen, text_hash(joined->id, 0)))
        return;
    Call call = *joined;
    if (started_at != TIME_NONE && call.time >= started_at &&
        (!call.command.len || call.time - started_at <= LONGEST_COMMAND))
        call.duration_ms = (call.time - started_at) / G_TIME_SPAN_MILLISECOND;
    call.time = call.time == TIME_NONE ? started_at : call.time;
    if (call_check(&call, NULL))
        transcripts->output(transcripts->data, &call);
}

Transcripts *transcripts_new(void (*output)(void *data, const Call *call), void *data)
{
    Transcripts *transcripts = g_new0(Transcripts, 1);
    transcripts->joiner = joiner_new(on_joined, transcripts);
    transcripts->strings = g_string_chunk_new(4096);
    transcripts->output = output;
    transcripts->data = data;
    return transcripts;
}

void transcripts_free(Transcripts *transcripts)
{
    joiner_free(transcripts->joiner);
    keyed_clear(&transcripts->seen);
    keyed_clear(&transcripts->roots);
    keyed_clear(&transcripts->chains);
    g_string_chunk_free(transcripts->strings);
    g_free(transcripts);
}

/* The text that `key` first came with. */
static Text first_text(Transcripts *transcripts, Keyed *table, guint64 key, Text text)
{
    Known *known = keyed_find(table, sizeof *known, key);
    if (!known && text.len) {
        known = keyed_add(table, sizeof *known, key);
        known->text.data =
            g_string_chunk_insert_len(transcripts->strings, text.data, (gssize)text.len);
        known->text.len = text.len;
    }
    return known ? known->text : (Text){0};
}

/* Side chains that run at once interleave in the file. Each is named for its first line. */
static Text chain_of(Transcripts *transcripts, const Record *line)
{
    char digits[16];
    const Known *parent = keyed_find(&transcripts->chains, sizeof *parent, line->parent);
    return first_text(transcripts, &transcripts->chains, line->uuid,
                      parent ? parent->text : text_of_id(line->uuid, digits));
}

void transcripts_add(Transcripts *transcripts, const Record *record)
{
    Call call = record->call;
    if (record->kind == RECORD_LINE) {
        transcripts->root = first_text(transcripts, &transcripts->roots, text_hash(call.session, 0),
                                       call.directory);
        transcripts->chain = record->uuid ? chain_of(transcripts, record) : (Text){0};
        return;
    }
    call.root = transcripts->root;
    call.agent = call.agent.len ? call.agent : transcripts->chain;
    joiner_add(transcripts->joiner, &call);
}

void transcripts_end_file(Transcripts *transcripts)
{
    joiner_flush(transcripts->joiner);
    keyed_clear(&transcripts->chains);
}
