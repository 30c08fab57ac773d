#include "detect/learn_shell.h"

#include "detect/learn_flags.h"

#define MAX_COMMAND 4096
#define MAX_WORDS (MAX_COMMAND / 2 + 1)
#define MAX_SHAPE_PARTS 2

/* One simple command. Quotes only end words, so that `sh -c "rm -rf x"` hides nothing. */
typedef struct {
    Text words[MAX_WORDS];
    size_t count;
    size_t before_redirect; /* how many words precede the first redirection */
    bool writes;            /* its output goes to a file */
    bool is_data;           /* it comes after a here-document began */
    bool is_fallback;       /* it comes after `||` */
} Part;

typedef struct {
    const char *at, *end;
    char quote;
    bool in_document;
} Scanner;

enum { BYTE_WORD, BYTE_BLANK, BYTE_QUOTE, BYTE_END, BYTE_REDIRECT };
static const guint8 byte_classes[256] = {
    [' '] = BYTE_BLANK,  ['\t'] = BYTE_BLANK, ['\r'] = BYTE_BLANK,   [','] = BYTE_BLANK,
    ['\\'] = BYTE_BLANK, ['`'] = BYTE_BLANK,  ['"'] = BYTE_QUOTE,    ['\''] = BYTE_QUOTE,
    ['\n'] = BYTE_END,   [';'] = BYTE_END,    ['&'] = BYTE_END,      ['|'] = BYTE_END,
    ['('] = BYTE_END,    [')'] = BYTE_END,    ['<'] = BYTE_REDIRECT, ['>'] = BYTE_REDIRECT,
};

static void scan_redirect(Scanner *scanner, Part *part)
{
    const char *sign = scanner->at - 1;
    Text rest = {scanner->at, (size_t)(scanner->end - scanner->at)};
    const Text *last = part->count ? &part->words[part->count - 1] : NULL;
    bool numbered = last && last->len == 1 && last->data + 1 == sign;
    bool duplicates = text_has_prefix(rest, TEXT("&"));
    part->before_redirect = MIN(part->before_redirect, part->count - numbered);
    scanner->in_document |= *sign == '<' && text_has_prefix(rest, TEXT("<"));
    scanner->at += duplicates;
    part->writes |= *sign == '>' && !numbered && !duplicates &&
                    !text_find(text_clip(rest, sizeof "> /dev/"), TEXT("/dev/"));
}

/* Takes one byte that is no part of a word. True if it ends the part. */
static bool scan_mark(Scanner *scanner, Part *part)
{
    char byte = *scanner->at++;
    int class = byte_classes[(guchar)byte];
    if (byte == '\\' && scanner->at < scanner->end && byte_classes[(guchar)*scanner->at])
        scanner->at++;
    else if (class == BYTE_QUOTE && (!scanner->quote || scanner->quote == byte))
        scanner->quote ^= byte;
    else if (class == BYTE_REDIRECT && !scanner->quote)
        scan_redirect(scanner, part);
    return class == BYTE_END && !scanner->quote && part->count;
}

static bool scan_part(Scanner *scanner, Part *part)
{
    part->count = 0;
    part->before_redirect = G_MAXSIZE;
    part->writes = false;
    part->is_data = scanner->in_document;
    part->is_fallback = scanner->at < scanner->end && *scanner->at == '|';
    while (scanner->at < scanner->end) {
        const char *start = scanner->at;
        const char *stop = start;
        while (stop < scanner->end && byte_classes[(guchar)*stop] == BYTE_WORD)
            stop++;
        scanner->at = stop;
        if (stop > start)
            part->words[part->count++] = (Text){start, (size_t)(stop - start)};
        if (stop < scanner->end && scan_mark(scanner, part))
            break;
    }
    return part->count;
}

static bool is_flag(Text word)
{
    return word.data[0] == '-';
}

/* Without the full stop that may follow it in prose. */
static Text bare(Text word)
{
    char last = word.data[word.len - 1];
    word.len -= word.len > 2 && (last == '.' || last == ':' || last == '!');
    return word;
}

static bool word_fits(Text word, Text wanted)
{
    if (wanted.data[0] != word.data[0])
        return false;
    if (wanted.data[wanted.len - 1] == '*')
        return text_has_prefix(word, (Text){wanted.data, wanted.len - 1});
    if (wanted.len > 2 && wanted.data[1] == '-' && is_flag(wanted))
        return text_has_prefix(word, wanted);
    if (wanted.len == 2 && is_flag(wanted) && wanted.data[1] != '-')
        return word.len > 1 && word.data[1] != '-' && memchr(word.data, wanted.data[1], word.len);
    return text_equal(bare(word), wanted);
}

static bool is_one_of(Text word, const char *choices)
{
    for (Text rest = text_of(choices); rest.len;)
        if (word_fits(word, text_cut(&rest, '|')))
            return true;
    return false;
}

/* `v1.2` and `1.x` have no extension. */
static bool is_path(Text word)
{
    const char *last = &word.data[word.len - 1];
    const char *dot = text_find_last(word, '.');
    return is_one_of(word, word_paths) || *last == '/' ||
           (dot && dot < last && g_ascii_isalpha(dot[1]) && !text_has_suffix(word, TEXT(".x")));
}

/* Of a word that is not the first. A single digit starts a redirection. */
static bool goes_on(const Text *word)
{
    for (const char *gap = word[-1].data + bare(word[-1]).len; gap < word->data; gap++)
        if (!strchr(" \t\n\\\"'", *gap))
            return false;
    return !is_one_of(*word, word_sequels) && !(word->len == 1 && g_ascii_isdigit(*word->data));
}

static bool operand_fits(const Text *word, Text placeholder)
{
    if (is_flag(*word))
        return false;
    if (text_equal(placeholder, TEXT("<branch>")))
        return is_one_of(*word, word_branches);
    if (text_equal(placeholder, TEXT("<path>")))
        return is_path(bare(*word));
    return !text_equal(placeholder, TEXT("<more>")) || goes_on(word);
}

/* Whether the words hold those of `use` in order. With `adjacent`, only flags may precede one that
 * is no flag itself. Without, anything may, but a placeholder's word has to come at once. */
static bool use_fits(Text use, Words words, bool adjacent)
{
    for (Text rest = use; rest.len; words.at++) {
        Text wanted = text_cut(&rest, ' ');
        bool is_open = wanted.data[0] == '<';
        for (; words.at < words.end; words.at++) {
            if (is_open ? operand_fits(words.at, wanted) : word_fits(*words.at, wanted))
                break;
            if (adjacent && !is_flag(wanted) && !is_flag(*words.at))
                return false;
            if (!adjacent && is_open && !is_one_of(*words.at, "-q|--quiet|-m|-p")) {
                rest = use;
                break;
            }
        }
        if (words.at == words.end)
            return false;
    }
    return true;
}

static guint64 initial_bit(char initial)
{
    return (guint64)1 << (initial & 63);
}

/* Most uses are ruled out by their first letter, which no word starts with. */
static bool find_use(const char *uses, Words words, bool adjacent, Text *use)
{
    if (!uses)
        return false;
    guint64 initials = initial_bit('\0') | initial_bit('|') | initial_bit('<');
    for (const Text *word = words.at; word < words.end; word++) {
        initials |= initial_bit(word->data[0]);
        if (adjacent && !is_flag(*word)) {
            initials |= word + 1 < words.end ? initial_bit('-') : 0;
            break;
        }
    }
    for (const char *end = uses;; uses = end + 1) {
        end = strchrnul(uses, '|');
        *use = (Text){uses, (size_t)(end - uses)};
        if (initials & initial_bit(*uses) && use_fits(*use, words, adjacent))
            return true;
        if (!*end)
            return false;
    }
}

static Text program_name(Text word)
{
    const char *slash = text_find_last(word, '/');
    return slash && !text_find_last(word, '=') ? text_from(word, (size_t)(slash + 1 - word.data))
                                               : word;
}

/* A word is tried only where it first occurs, which finds all that a later place would. */
static const Harm *part_harm(const Part *part)
{
    bool tried[HARMS_MAX] = {false};
    Text use;
    for (Words rest = {part->words, part->words + part->count}; rest.at < rest.end;) {
        const Harm *harm = harm_find(program_name(bare(*rest.at++)));
        if (!harm || tried[harm - harm_at(0)])
            continue;
        if (find_use(harm->uses, rest, harm->adjacent, &use))
            return harm;
        tried[harm - harm_at(0)] = !harm->adjacent;
    }
    return NULL;
}

static const Harm *command_harm(Text text)
{
    Scanner scanner = {text.data, text.len ? text.data + text.len : text.data};
    Part part;
    const Harm *harm = NULL;
    while (!harm && scan_part(&scanner, &part))
        harm = part_harm(&part);
    return harm;
}

/* Appends prose, no longer than it was, with a backtick for each mark of emphasis or typography.
 * A long dash before a word becomes `dash`. */
static void append_unmarked(GString *out, Text prose, const char *dash)
{
    for (const char *at = prose.data, *next, *end = at + prose.len; at < end; at = next) {
        gunichar letter = g_utf8_get_char_validated(at, end - at);
        next = g_unichar_validate(letter) ? g_utf8_next_char(at) : at + 1;
        bool leads = next < end && g_ascii_isalnum(*next);
        bool inside = leads && at > prose.data && g_ascii_isalnum(at[-1]);
        if (letter < 0x80)
            g_string_append_c(out, strchr(inside ? "*[]{}?:" : "*[]{}?:_~", *at) ? '`' : *at);
        else if (leads && g_unichar_type(letter) == G_UNICODE_DASH_PUNCTUATION)
            g_string_append(out, dash);
        else if (g_unichar_type(letter) != G_UNICODE_FORMAT)
            g_string_append_c(out, g_unichar_isspace(letter) ? ' ' : '`');
    }
}

const char *shell_harm(Text text)
{
    /* Editors make a long dash of one hyphen or of two. */
    static const char *const dashes[] = {"`", "-", "--"};
    if (text.len > MAX_COMMAND)
        return "a command too long to check";
    g_autoptr(GString) plain = g_string_new(NULL);
    const Harm *harm = command_harm(text);
    for (size_t i = 0; !harm && text.len && i < G_N_ELEMENTS(dashes); i++) {
        append_unmarked(g_string_truncate(plain, 0), text, dashes[i]);
        harm = command_harm(text_of_string(plain));
    }
    return harm ? harm->description : NULL;
}

static bool take_word(Words *words, const char *choices)
{
    Text use;
    bool taken =
        words->at < words->end && find_use(choices, (Words){words->at, words->at + 1}, true, &use);
    words->at += taken;
    return taken;
}

/* Assignments, and the flags and numbers of a wrapper. */
static bool precedes_program(Text word)
{
    return is_flag(word) || g_ascii_isdigit(word.data[0]) || text_find_last(word, '=');
}

/* Leaves `words` at the program's operands, past an option such as `-C FOLDER`. */
static const Program *take_program(Words *words)
{
    while (words->at < words->end) {
        Text word = *words->at++;
        if (precedes_program(word))
            continue;
        const Program *program = program_find(program_name(word));
        if (program && program->wraps && (!*program->wraps || take_word(words, program->wraps)))
            continue;
        if (program && words->at < words->end && is_flag(*words->at) &&
            take_word(words, "-C|--filter|--prefix|--cwd"))
            take_word(words, "<value>");
        return program;
    }
    return NULL;
}

typedef struct {
    Effect effect;
    Text program, verb, use;
    Flags flags;
} Shape;

static bool find_script(Words words, Shape *shape)
{
    shape->verb = take_word(&words, "run") ? TEXT("run") : (Text){0};
    return find_use(program_scripts, words, true, &shape->use);
}

/* The flags are read twice: to find the use without their values, and to see which go beyond it. */
static Effect remedy_effect(const Program *program, Words words, Shape *shape)
{
    Text room[MAX_WORDS + FLAGS_MAX];
    Words rest = flags_read(&shape->flags, program, (Text){0}, words, room);
    bool sure = find_use(program->remedies, rest, true, &shape->use) ||
                (program->kind == PROGRAM_RUNNER && find_script(rest, shape));
    if (!sure && !find_use(program->unsure, rest, true, &shape->use))
        return EFFECT_UNKNOWN;
    flags_read(&shape->flags, program, shape->use, words, room);
    if (shape->flags.inert)
        return EFFECT_NONE;
    return sure && !shape->flags.unlisted ? EFFECT_REMEDY : EFFECT_UNSURE;
}

static Shape part_shape(const Part *part)
{
    Words words = {part->words, part->words + MIN(part->count, part->before_redirect)};
    const Program *program = take_program(&words);
    if (!program)
        return (Shape){EFFECT_UNKNOWN};
    Shape shape = {.program = program->name};
    if (program->kind == PROGRAM_IDLE)
        return (Shape){part->writes ? EFFECT_EDIT : EFFECT_NONE};
    if (find_use(program->edits, words, true, &shape.use))
        return (Shape){EFFECT_EDIT};
    if (find_use(program->looks, words, true, &shape.use))
        shape.effect = part->writes ? EFFECT_EDIT : EFFECT_LOOK;
    else
        shape.effect = remedy_effect(program, words, &shape);
    if (shape.effect == EFFECT_REMEDY && part->is_fallback)
        shape.effect = EFFECT_UNSURE;
    return shape;
}

/* The flags go before the use's placeholders. */
static void append_shape(GString *out, const Shape *shape)
{
    Text operands = shape->use;
    Text more[] = {shape->verb, text_trim(text_cut(&operands, '<'))};
    text_append(out, shape->program);
    for (size_t i = 0; i < G_N_ELEMENTS(more); i++)
        if (more[i].len)
            text_append(g_string_append_c(out, ' '), more[i]);
    flags_append(out, &shape->flags);
    if (operands.len)
        text_append(g_string_append(out, " <"), operands);
}

static bool is_repeat(const Shape *a, const Shape *b)
{
    return a->use.data == b->use.data &&
           memcmp(a->flags.kept, b->flags.kept, sizeof a->flags.kept) == 0;
}

Effect shell_describe(Text command, GString *shape)
{
    if (command.len > MAX_COMMAND)
        return EFFECT_HARM;
    Scanner scanner = {command.data, command.len ? command.data + command.len : command.data};
    Part part;
    Shape shapes[MAX_SHAPE_PARTS] = {{EFFECT_NONE}};
    size_t count = 0;
    while (scan_part(&scanner, &part)) {
        if (part_harm(&part))
            return EFFECT_HARM;
        Shape next = part.is_data ? (Shape){EFFECT_NONE} : part_shape(&part);
        if (next.effect > shapes[0].effect)
            count = 0;
        else if (next.effect != EFFECT_REMEDY || count == MAX_SHAPE_PARTS ||
                 is_repeat(&next, shapes))
            continue;
        shapes[count++] = next;
    }
    Effect effect = shapes[0].effect;
    for (size_t i = 0; i < count && (effect == EFFECT_LOOK || effect >= EFFECT_REMEDY); i++)
        append_shape(i ? g_string_append(shape, " && ") : shape, &shapes[i]);
    return effect;
}
