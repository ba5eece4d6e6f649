// Splits PTX text into tokens, one at a time.
//
// After the first error every token is TOKEN_END, so a parser needs no other way to stop.
#pragma once

#include "ptx/types.h"

#include <glib.h>

typedef enum {
    TOKEN_END,
    TOKEN_NAME,      // ld, %r1, $L__BB0_2
    TOKEN_DIRECTIVE, // .global
    TOKEN_INTEGER,
    TOKEN_SINGLE, // 0f3F800000
    TOKEN_DOUBLE, // 0d3FF0000000000000 or 1.0
    TOKEN_STRING, // with its quotes
    TOKEN_SIGN,   // one character of punctuation
} TokenKind;

typedef struct {
    TokenKind kind;
    const char *text;
    size_t length;
    uint64_t bits; // of a number
} Token;

typedef struct {
    const char *start, *cursor, *end;
    Token token; // the next to be taken
    char *error;
} Lexer;

void ptx_lexer_start(Lexer *lexer, const char *text, size_t length);
void ptx_lexer_fail(Lexer *lexer, const char *format, ...) G_GNUC_PRINTF(2, 3);

Token ptx_take(Lexer *lexer);
bool ptx_next_is(const Lexer *lexer, const char *text);
bool ptx_accept(Lexer *lexer, const char *text); // takes the token if it is `text`
void ptx_expect(Lexer *lexer, const char *text);
Token ptx_expect_kind(Lexer *lexer, TokenKind kind);
uint64_t ptx_expect_integer(Lexer *lexer, uint64_t limit); // 0 after an error
void ptx_skip_past(Lexer *lexer, const char *text);

Token ptx_parse_number(Lexer *lexer); // of any kind, with an optional minus sign
uint64_t ptx_number_bits(Token number, Type type);
