#include "event/scan.h"

#include "event/files.h"
#include "event/lines.h"
#include "event/source.h"
#include "event/transcript.h"

/* Lets batches through one at a time, in the order in which they were read. */
typedef struct {
    GMutex lock;
    GCond moved;
    guint64 turn;
} Stage;

typedef struct {
    guint32 record;
    guint16 lane;
    bool transcript;
} Ready;

typedef struct {
    Batch *batch;
    guint64 turn;
    guint64 bytes_done, first_line;
    GArray *ready;
} Piece;

typedef struct {
    const Scan *scan;
    const GArray *files;
    gint stopped;

    GMutex reading;
    guint next_file;
    Source *source;
    guint64 next_turn, bytes_before;

    Stage assembly;
    Transcripts *transcripts;
    Piece *assembling;
    guint32 current_line;
    guint64 lines_before;
    bool in_transcript;

    Stage lanes[SCAN_MAX_LANES];
} Scanner;

static void stage_enter(Stage *stage, guint64 turn)
{
    g_mutex_lock(&stage->lock);
    while (stage->turn != turn)
        g_cond_wait(&stage->moved, &stage->lock);
    g_mutex_unlock(&stage->lock);
}

static void stage_leave(Stage *stage)
{
    g_mutex_lock(&stage->lock);
    stage->turn++;
    g_cond_broadcast(&stage->moved);
    g_mutex_unlock(&stage->lock);
}

static bool read_piece(Scanner *scanner, Piece *piece)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&scanner->reading);
    if (scanner->next_file == scanner->files->len || g_atomic_int_get(&scanner->stopped))
        return false;
    const InputFile *file = &g_array_index(scanner->files, InputFile, scanner->next_file);
    if (!scanner->source)
        scanner->source = source_new(file->path);
    batch_reset(piece->batch);
    source_read(scanner->source, piece->batch);
    piece->turn = scanner->next_turn++;
    piece->bytes_done = scanner->bytes_before + source_position(scanner->source);
    if (piece->batch->ends_file) {
        g_clear_pointer(&scanner->source, source_free);
        scanner->bytes_before += file->size;
        scanner->next_file++;
    }
    return true;
}

static Origin origin_of(const Piece *piece, guint32 line, bool transcript)
{
    return (Origin){piece->batch->path, piece->first_line + line, transcript};
}

static void report(Scanner *scanner, const char *reason, bool skipped)
{
    Origin origin = origin_of(scanner->assembling, scanner->current_line, scanner->in_transcript);
    scanner->scan->on_problem(scanner->scan->data, &origin, reason, skipped);
}

static void make_ready(Scanner *scanner, guint32 record, bool transcript)
{
    const Call *call = &scanner->assembling->batch->records[record].call;
    guint lanes = scanner->scan->lanes.count;
    Ready ready = {record, lanes > 1 ? (guint16)((text_hash(call->session, 0) >> 32) % lanes) : 0,
                   transcript};
    g_array_append_val(scanner->assembling->ready, ready);
    if (call->time_unread)
        report(scanner,
               "the timestamp is ambiguous, impossible or in an unknown form, so the call counts "
               "as untimed; write it as 2026-03-01T09:15:00Z",
               false);
}

static void on_transcript_call(void *data, const Call *call)
{
    Scanner *scanner = data;
    Batch *batch = scanner->assembling->batch;
    batch_add(batch, RECORD_CALL, call)->line = scanner->current_line;
    make_ready(scanner, (guint32)batch->len - 1, true);
}

/* A transcript that ends in half a line is one that its session is still writing. */
static void assemble_bad(Scanner *scanner, const Record *record, bool half_written)
{
    g_autofree char *reason = text_dup(record->call.message);
    if (half_written && scanner->in_transcript)
        report(scanner, "the last line is half written and was left out", false);
    else
        report(scanner, reason, true);
}

static void assemble(Scanner *scanner, Piece *piece)
{
    Batch *batch = piece->batch;
    scanner->assembling = piece;
    piece->first_line = scanner->lines_before + 1;
    g_array_set_size(piece->ready, 0);
    for (size_t i = 0, count = batch->len; i < count; i++) {
        const Record *record = &batch->records[i];
        scanner->current_line = record->line;
        if (record->kind == RECORD_CALL) {
            make_ready(scanner, (guint32)i, false);
        } else if (record->kind == RECORD_BAD) {
            assemble_bad(scanner, record, batch->half_written && i == count - 1);
        } else {
            scanner->in_transcript = true;
            transcripts_add(scanner->transcripts, record);
        }
    }
    scanner->lines_before = batch->ends_file ? 0 : scanner->lines_before + batch->line_count;
    if (batch->ends_file) {
        transcripts_end_file(scanner->transcripts);
        scanner->in_transcript = false;
    }
    if (scanner->scan->on_progress)
        scanner->scan->on_progress(scanner->scan->data, piece->bytes_done);
}

static void deliver(Scanner *scanner, const Piece *piece, guint lane)
{
    const Lanes *lanes = &scanner->scan->lanes;
    for (guint next = 0; next < piece->ready->len;) {
        const Call *calls[SCAN_MAX_HINTED];
        Origin origins[SCAN_MAX_HINTED];
        size_t count = 0;
        for (; next < piece->ready->len && count < SCAN_MAX_HINTED; next++) {
            const Ready *ready = &g_array_index(piece->ready, Ready, next);
            const Record *record = &piece->batch->records[ready->record];
            if (ready->lane != lane)
                continue;
            calls[count] = &record->call;
            origins[count++] = origin_of(piece, record->line, ready->transcript);
        }
        if (lanes->on_soon)
            lanes->on_soon(lanes->data, lane, calls, count);
        for (size_t i = 0; i < count && !g_atomic_int_get(&scanner->stopped); i++)
            if (!lanes->on_call(lanes->data, lane, calls[i], &origins[i]))
                g_atomic_int_set(&scanner->stopped, true);
    }
}

static gpointer work(gpointer data)
{
    Scanner *scanner = data;
    g_autoptr(Decoder) decoder = decoder_new();
    g_autoptr(Batch) batch = batch_new();
    g_autoptr(GArray) ready = g_array_new(FALSE, FALSE, sizeof(Ready));
    Piece piece = {batch, .ready = ready};
    while (read_piece(scanner, &piece)) {
        lines_decode(decoder, batch);
        stage_enter(&scanner->assembly, piece.turn);
        assemble(scanner, &piece);
        stage_leave(&scanner->assembly);
        for (guint lane = 0; lane < scanner->scan->lanes.count; lane++) {
            stage_enter(&scanner->lanes[lane], piece.turn);
            deliver(scanner, &piece, lane);
            stage_leave(&scanner->lanes[lane]);
        }
    }
    return NULL;
}

void scan_files(const Scan *scan, const GArray *files)
{
    /* GLib's locks and conditions need no set-up or clean-up on Linux when they start zeroed. */
    Scanner scanner = {scan, files};
    scanner.transcripts = transcripts_new(on_transcript_call, &scanner);
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    for (guint i = 1; i < scan->threads; i++)
        g_ptr_array_add(threads, g_thread_new("scan", work, &scanner));
    work(&scanner);
    for (guint i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
    g_clear_pointer(&scanner.source, source_free);
    transcripts_free(scanner.transcripts);
}
