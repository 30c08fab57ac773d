/* Claude Code transcripts and stream-json. Lines are read in any order and on any thread; their
 * records are then put together in the order of the files. */
#pragma once

#include "event/batch.h"
#include "event/shapes.h"

/* Adds the records of the line that `reader` holds. */
void transcript_read_line(ShapeReader *reader, Batch *batch);

typedef struct Transcripts Transcripts;

/* Each call that has both its halves goes to `output`, once across all files and in the order of
 * the results. It has an id and no index, so a file that is sent again or in parts stays right. */
Transcripts *transcripts_new(void (*output)(void *data, const Call *call), void *data);
void transcripts_free(Transcripts *transcripts);

/* Takes a RECORD_LINE or RECORD_BLOCK. */
void transcripts_add(Transcripts *transcripts, const Record *record);
void transcripts_end_file(Transcripts *transcripts);
