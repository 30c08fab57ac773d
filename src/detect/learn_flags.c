#include "detect/learn_flags.h"

typedef enum { IN_USE, KEPT, PLAIN, PLAIN_ANYWHERE, INERT, LISTS } List;

typedef struct {
    Flags *flags;
    Text lists[LISTS];
    Words words;
    Text *rest;
    size_t rest_count, kept_count;
} Reader;

static bool was_read(const Reader *reader, Text word)
{
    for (size_t i = 0; i < reader->rest_count; i++)
        if (text_equal(reader->rest[i], word))
            return true;
    return false;
}

/* The entry with this spelling, without its subcommand; or none. */
static Text find_entry(const Reader *reader, Text list, Text spelling)
{
    for (const char *found; list.data && (found = text_find(list, spelling));) {
        const char *bar = text_find_last((Text){list.data, (size_t)(found - list.data)}, '|');
        list = text_from(list, bar ? (size_t)(bar + 1 - list.data) : 0);
        Text entry = text_cut(&list, '|');
        if (entry.data[0] != '-' && !was_read(reader, text_cut(&entry, ' ')))
            continue;
        for (Text rest = entry; rest.len;)
            if (text_equal(text_cut(&rest, ' '), spelling))
                return entry;
    }
    return (Text){0};
}

/* The placeholder, after its space, or nothing if the flag takes no value. */
static Text value_of(Text entry)
{
    const char *start = text_find(entry, TEXT(" <"));
    return text_from(entry, start ? (size_t)(start - entry.data) : entry.len);
}

static Text spelling_of(Text entry)
{
    return text_cut(&entry, ' ');
}

static void keep(Reader *reader, Text entry)
{
    Text *kept = reader->flags->kept;
    Text spelling = spelling_of(entry);
    if (was_read(reader, spelling) || find_entry(reader, reader->lists[IN_USE], spelling).len)
        return;
    if (reader->kept_count == FLAGS_MAX) {
        reader->flags->unlisted = true;
        return;
    }
    size_t place = reader->kept_count++;
    for (; place && kept[place - 1].data > entry.data; place--)
        kept[place] = kept[place - 1];
    kept[place] = entry;
    reader->rest[reader->rest_count++] = spelling;
}

/* The flag's entry, or none. A kept flag has a value only if it takes one: --frozen=false. */
static Text take_flag(Reader *reader, Text spelling, bool has_value)
{
    for (List list = 0; list < LISTS; list++) {
        Text entry = find_entry(reader, reader->lists[list], spelling);
        if (!entry.len)
            continue;
        if (has_value && !value_of(entry).len && list != PLAIN && list != PLAIN_ANYWHERE)
            break;
        if (list == KEPT)
            keep(reader, entry);
        reader->flags->inert |= list == INERT;
        return entry;
    }
    return (Text){0};
}

/* A value in quotes is several words, up to the closing quote. */
static void skip_value(Words *words)
{
    if (words->at == words->end)
        return;
    char quote = words->at->data[-1];
    bool open = quote == '"' || quote == '\'';
    if (!open && words->at->len > 1 && words->at->data[0] == '-')
        return;
    for (words->at++; open && words->at < words->end; words->at += open) {
        const char *last = words->at[-1].data;
        open = !memchr(last, quote, (size_t)(words->at->data - last));
    }
}

/* Takes `--name`, `--name=value` or a cluster such as `-am`. False if any of it is unlisted. */
static bool take_word(Reader *reader, Text word)
{
    Text attached = word;
    Text name = text_cut(&attached, '=');
    Text entry = take_flag(reader, word, false);
    if (entry.len)
        attached.len = 0;
    else if (name.len < word.len)
        entry = take_flag(reader, name, true);
    bool is_cluster = !entry.len;
    for (size_t i = 1; is_cluster && i < word.len && word.data[i] != '-'; i++) {
        entry = take_flag(reader, (Text){(char[]){'-', word.data[i]}, 2}, false);
        attached = text_from(word, i + 1);
        is_cluster = entry.len && !value_of(entry).len;
    }
    if (value_of(entry).len && !attached.len)
        skip_value(&reader->words);
    return entry.len;
}

Words flags_read(Flags *flags, const Program *program, Text use, Words words, Text *room)
{
    Reader reader = {flags,
                     {use, text_of(program->flags), text_of(program->plain), text_of(flags_plain),
                      text_of(flags_inert)},
                     words,
                     room};
    *flags = (Flags){0};
    while (reader.words.at < words.end && reader.words.at->data[0] != '#') {
        Text word = *reader.words.at++;
        bool is_flag = word.data[0] == '-' && !text_equal(word, TEXT("--"));
        if (is_flag && take_word(&reader, word))
            continue;
        flags->unlisted |= is_flag;
        room[reader.rest_count++] = word;
    }
    return (Words){room, room + reader.rest_count};
}

void flags_append(GString *out, const Flags *flags)
{
    for (size_t i = 0; i < FLAGS_MAX && flags->kept[i].len; i++) {
        text_append(g_string_append_c(out, ' '), spelling_of(flags->kept[i]));
        text_append(out, value_of(flags->kept[i]));
    }
}
