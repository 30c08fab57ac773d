#include "event/lines.h"

#include "event/transcript.h"

static bool is_blank(Text line)
{
    line = text_without_bom(line);
    for (size_t i = 0; i < line.len; i++)
        if (!g_ascii_isspace(line.data[i]))
            return false;
    return true;
}

/* A crash can leave a run of NUL where lines were, and the next line is written straight after. */
static Text without_hole(Text line)
{
    size_t hole = 0;
    while (hole < line.len && !line.data[hole])
        hole++;
    return hole < line.len && line.data[hole] == '{' ? text_from(line, hole) : line;
}

/* False if some of it could not be read. */
static bool decode_line(Decoder *decoder, Text line, Batch *batch)
{
    bool ok = true;
    line = without_hole(line);
    for (bool first = true; !is_blank(line) && (first || batch_has_room(batch)); first = false) {
        g_autoptr(GError) error = NULL;
        Call call;
        ShapeResult result = decoder_next(decoder, &line, first, &call, &error);
        if (result == SHAPE_CALL)
            batch_add(batch, RECORD_CALL, &call);
        else if (result == SHAPE_TRANSCRIPT)
            transcript_read_line(decoder_shapes(decoder), batch);
        else if (result == SHAPE_REFUSED)
            batch_add_bad(batch, error->message);
        ok = result != SHAPE_REFUSED;
    }
    return ok;
}

void lines_decode(Decoder *decoder, Batch *batch)
{
    size_t len = batch->lines->len;
    Text rest =
        text_of_string(g_string_truncate(g_string_set_size(batch->lines, len + DOC_PADDING), len));
    bool ended = text_has_suffix(rest, TEXT("\n"));
    for (; rest.len; batch->line_count++)
        batch->half_written = !decode_line(decoder, text_cut(&rest, '\n'), batch) && !ended;
}
