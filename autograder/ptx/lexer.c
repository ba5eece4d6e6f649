// The text need not end with a zero: nothing here reads past its length.
#include "ptx/lexer.h"

void ptx_lexer_fail(Lexer *lexer, const char *format, ...)
{
    if (lexer->error == NULL) {
        va_list arguments;
        va_start(arguments, format);
        g_autofree char *reason = g_strdup_vprintf(format, arguments);
        va_end(arguments);
        size_t line = 1;
        for (const char *c = lexer->start; c < lexer->token.text; c++)
            line += *c == '\n';
        lexer->error = g_strdup_printf("PTX line %zu: %s", line, reason);
    }
    lexer->cursor = lexer->end;
    lexer->token = (Token){.kind = TOKEN_END, .text = lexer->end};
}

static char peek(const Lexer *lexer, size_t ahead)
{
    return ahead < (size_t)(lexer->end - lexer->cursor) ? lexer->cursor[ahead] : '\0';
}

static void skip_until(Lexer *lexer, const char *closing)
{
    const char *found = g_strstr_len(lexer->cursor, lexer->end - lexer->cursor, closing);
    lexer->cursor = found != NULL ? found + strlen(closing) : lexer->end;
}

static void skip_blanks(Lexer *lexer)
{
    for (;;) {
        if (g_ascii_isspace(peek(lexer, 0)))
            lexer->cursor++;
        else if (peek(lexer, 0) == '/' && peek(lexer, 1) == '/')
            skip_until(lexer, "\n");
        else if (peek(lexer, 0) == '/' && peek(lexer, 1) == '*')
            skip_until(lexer, "*/");
        else
            return;
    }
}

static bool is_name_character(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$';
}

static void scan_name(Lexer *lexer)
{
    do
        lexer->cursor++;
    while (is_name_character(peek(lexer, 0)));
}

// .shared, .shared::cta
static void scan_directive(Lexer *lexer)
{
    scan_name(lexer);
    while (peek(lexer, 0) == ':' && peek(lexer, 1) == ':') {
        lexer->cursor++;
        scan_name(lexer);
    }
}

static void scan_string(Lexer *lexer)
{
    for (lexer->cursor++; peek(lexer, 0) != '"'; lexer->cursor++) {
        if (peek(lexer, 0) == '\\')
            lexer->cursor++;
        if (lexer->cursor == lexer->end) {
            ptx_lexer_fail(lexer, "a string has no end");
            return;
        }
    }
    lexer->cursor++;
}

// 12, 012, 0x1F, 0b11, each with an optional U; 0f3F800000, 0d3FF0000000000000, 1.5e3
static void scan_number(Lexer *lexer)
{
    char text[80] = {0}, *end = NULL;
    for (size_t i = 0; i + 1 < sizeof text; i++) {
        text[i] = peek(lexer, i);
        if (!g_ascii_isalnum(text[i]) && text[i] != '.' && text[i] != '+' && text[i] != '-')
            break;
    }
    Token *token = &lexer->token;
    char prefix = text[0] == '0' ? g_ascii_tolower(text[1]) : '\0';
    char after_digits = g_ascii_tolower(text[strspn(text, "0123456789")]);
    if (prefix == 'f' || prefix == 'd') {
        token->kind = prefix == 'f' ? TOKEN_SINGLE : TOKEN_DOUBLE;
        token->bits = g_ascii_strtoull(text + 2, &end, 16);
    } else if (after_digits == '.' || after_digits == 'e') {
        token->kind = TOKEN_DOUBLE;
        token->bits = double_bits(g_ascii_strtod(text, &end));
    } else {
        token->kind = TOKEN_INTEGER;
        token->bits = prefix == 'b' ? g_ascii_strtoull(text + 2, &end, 2) : g_ascii_strtoull(text, &end, 0);
        end += *end == 'U';
    }
    lexer->cursor += end - text;
}

static void scan(Lexer *lexer)
{
    skip_blanks(lexer);
    Token *token = &lexer->token;
    *token = (Token){.kind = TOKEN_END, .text = lexer->cursor};
    char first = peek(lexer, 0);
    if (g_ascii_isdigit(first)) {
        scan_number(lexer);
    } else if (is_name_character(first) || first == '%') {
        token->kind = TOKEN_NAME;
        scan_name(lexer);
    } else if (first == '.') {
        token->kind = TOKEN_DIRECTIVE;
        scan_directive(lexer);
    } else if (first == '"') {
        token->kind = TOKEN_STRING;
        scan_string(lexer);
    } else if (first != '\0') {
        token->kind = TOKEN_SIGN;
        lexer->cursor++;
    }
    token->length = lexer->cursor - token->text;
}

void ptx_lexer_start(Lexer *lexer, const char *text, size_t length)
{
    // A fatbin pads its text with zeros.
    *lexer = (Lexer){.start = text, .cursor = text, .end = text + strnlen(text, length)};
    scan(lexer);
}

Token ptx_take(Lexer *lexer)
{
    Token taken = lexer->token;
    scan(lexer);
    return taken;
}

bool ptx_next_is(const Lexer *lexer, const char *text)
{
    const Token *token = &lexer->token;
    return token->length > 0 && token->text[0] == text[0] && token->length == strlen(text) &&
           memcmp(token->text, text, token->length) == 0;
}

bool ptx_accept(Lexer *lexer, const char *text)
{
    bool found = ptx_next_is(lexer, text);
    if (found)
        scan(lexer);
    return found;
}

void ptx_expect(Lexer *lexer, const char *text)
{
    if (!ptx_accept(lexer, text))
        ptx_lexer_fail(lexer, "expected `%s`", text);
}

Token ptx_expect_kind(Lexer *lexer, TokenKind kind)
{
    if (lexer->token.kind != kind)
        ptx_lexer_fail(lexer, "expected a %s",
                       kind == TOKEN_NAME     ? "name"
                       : kind == TOKEN_STRING ? "string"
                                              : "number");
    return ptx_take(lexer);
}

uint64_t ptx_expect_integer(Lexer *lexer, uint64_t limit)
{
    if (lexer->token.kind == TOKEN_INTEGER && lexer->token.bits > limit)
        ptx_lexer_fail(lexer, "a number is above its limit of %" G_GUINT64_FORMAT, limit);
    return ptx_expect_kind(lexer, TOKEN_INTEGER).bits;
}

void ptx_skip_past(Lexer *lexer, const char *text)
{
    while (lexer->token.kind != TOKEN_END && !ptx_next_is(lexer, text))
        scan(lexer);
    ptx_expect(lexer, text);
}

Token ptx_parse_number(Lexer *lexer)
{
    bool negative = ptx_accept(lexer, "-");
    TokenKind kind = lexer->token.kind;
    Token number =
        ptx_expect_kind(lexer, kind == TOKEN_SINGLE || kind == TOKEN_DOUBLE ? kind : TOKEN_INTEGER);
    if (negative && kind == TOKEN_INTEGER)
        number.bits = -number.bits;
    else if (negative)
        number.bits ^= UINT64_C(1) << (kind == TOKEN_SINGLE ? 31 : 63);
    return number;
}

uint64_t ptx_number_bits(Token number, Type type)
{
    if (number.kind == TOKEN_DOUBLE && type == TYPE_F32)
        return float_bits((float)as_double(number.bits));
    if (number.kind == TOKEN_SINGLE && type == TYPE_F64)
        return double_bits(as_float(number.bits));
    return type == TYPE_PRED ? number.bits != 0 : number.bits & low_bits(ptx_types[type].bits);
}
