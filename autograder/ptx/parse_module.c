// Reads a module: its directives, its functions and their statements.
#include "ptx/parser.h"

enum { MAX_TEXT_BYTES = 256 << 20, MAX_FUNCTIONS = 1 << 15, MAX_BLOCK_DIMENSION = 1 << 16 };

// file line column. Returns the three as one key.
static void *parse_position(Lexer *lexer, Location *location)
{
    location->file = ptx_expect_integer(lexer, UINT32_MAX);
    location->line = ptx_expect_integer(lexer, UINT32_MAX);
    uint64_t column = ptx_expect_integer(lexer, UINT32_MAX);
    return GSIZE_TO_POINTER(((uint64_t)location->file << 48) ^ (column << 32) ^ location->line);
}

// .loc position {, function_name label{+offset}, inlined_at position}
static void parse_location(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    GArray *locations = parser->module->locations;
    Location location = {0}, caller = {0};
    void *key = parse_position(lexer, &location);
    if (ptx_accept(lexer, ",")) {
        ptx_skip_past(lexer, "inlined_at");
        void *caller_key = parse_position(lexer, &caller);
        location.inlined_at = GPOINTER_TO_UINT(g_hash_table_lookup(parser->locations, caller_key));
        if (location.inlined_at == 0) {
            location.inlined_at = locations->len;
            g_array_append_val(locations, caller);
        }
    }
    if (location.line == 0 && location.inlined_at == 0) // the compiler's own code: stay on the last line
        return;
    parser->location = locations->len;
    g_array_append_val(locations, location);
    g_hash_table_insert(parser->locations, key, GUINT_TO_POINTER(parser->location));
}

// .file number "path" {, time, size}
static void parse_file(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    uint32_t number = ptx_expect_integer(lexer, UINT32_MAX);
    Token quoted = ptx_expect_kind(lexer, TOKEN_STRING);
    if (quoted.kind != TOKEN_STRING)
        return;
    g_autofree char *escaped = g_strndup(quoted.text + 1, quoted.length - 2);
    g_autofree char *path = g_strcompress(escaped);
    char *kept = g_string_chunk_insert(parser->module->strings, path);
    g_hash_table_insert(parser->module->files, GUINT_TO_POINTER(number), kept);
    while (ptx_accept(lexer, ","))
        ptx_take(lexer);
}

// name: .branchtargets label, ...;
static void parse_jump_table(Parser *parser, Token name)
{
    GPtrArray *tables = parser->function->jump_tables;
    GArray *table = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    ptx_define(parser, name, (Symbol){SYMBOL_JUMP_TABLE, .index = tables->len});
    g_ptr_array_add(tables, table);
    do {
        Jump jump = {ptx_expect_kind(&parser->lexer, TOKEN_NAME), table, table->len};
        g_array_append_val(parser->jumps, jump);
        g_array_set_size(table, table->len + 1);
    } while (ptx_accept(&parser->lexer, ","));
    ptx_expect(&parser->lexer, ";");
}

static void parse_labelled(Parser *parser, Token name)
{
    Lexer *lexer = &parser->lexer;
    if (ptx_accept(lexer, ".branchtargets"))
        parse_jump_table(parser, name);
    else if (ptx_accept(lexer, ".callprototype") || ptx_accept(lexer, ".calltargets"))
        ptx_skip_past(lexer, ";");
    else
        ptx_define(parser, name, (Symbol){SYMBOL_LABEL, .index = parser->function->code->len});
}

// label:   or   {@{!}predicate} instruction;
static void parse_label_or_instruction(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    const Symbol *guard = NULL;
    bool negated = false;
    if (ptx_accept(lexer, "@")) {
        negated = ptx_accept(lexer, "!");
        guard = ptx_look_up(parser, ptx_take(lexer));
        if (guard == NULL || guard->kind != SYMBOL_REGISTER)
            ptx_lexer_fail(lexer, "a guard is not a register");
    }
    Token name = ptx_expect_kind(lexer, TOKEN_NAME);
    if (ptx_accept(lexer, ":"))
        parse_labelled(parser, name);
    else
        ptx_parse_instruction(parser, name, guard, negated);
}

static bool starts_variable(const Lexer *lexer)
{
    return ptx_next_is(lexer, ".global") || ptx_next_is(lexer, ".const") || ptx_next_is(lexer, ".shared") ||
           ptx_next_is(lexer, ".local") || ptx_next_is(lexer, ".param");
}

static void parse_statement(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    if (ptx_accept(lexer, "{"))
        ptx_open_scope(parser);
    else if (ptx_accept(lexer, "}"))
        ptx_close_scope(parser);
    else if (ptx_accept(lexer, ".loc"))
        parse_location(parser);
    else if (ptx_accept(lexer, ".reg"))
        ptx_parse_registers(parser);
    else if (ptx_accept(lexer, ".pragma") || ptx_next_is(lexer, ";"))
        ptx_skip_past(lexer, ";");
    else if (starts_variable(lexer))
        ptx_parse_variables(parser, false);
    else
        parse_label_or_instruction(parser);
}

// { statement ... }
static void parse_body(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    uint32_t outside = parser->scope_count;
    ptx_expect(lexer, "{");
    ptx_open_scope(parser);
    while (parser->scope_count > outside && lexer->error == NULL)
        parse_statement(parser);
    while (parser->scope_count > outside)
        ptx_close_scope(parser);
    if (parser->jumps->len > 0)
        ptx_lexer_fail(lexer, "label `%.80s` is not defined",
                       ptx_spell(parser, g_array_index(parser->jumps, Jump, 0).label));
    ptx_add_final_return(parser);
    parser->function->is_defined = true;
}

// .maxntid 256, 1, 1   .minnctapersm 2   .noreturn   and the like
static void parse_tuning(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    while (lexer->token.kind == TOKEN_DIRECTIVE) {
        if (ptx_accept(lexer, ".pragma")) {
            ptx_skip_past(lexer, ";");
            continue;
        }
        bool bounds_threads = ptx_next_is(lexer, ".maxntid") || ptx_next_is(lexer, ".reqntid");
        uint64_t product = 1;
        ptx_take(lexer);
        while (lexer->token.kind == TOKEN_INTEGER) {
            product *= ptx_expect_integer(lexer, MAX_BLOCK_DIMENSION);
            ptx_accept(lexer, ",");
        }
        if (bounds_threads)
            parser->function->kernel.max_threads = MIN(product, UINT32_MAX);
    }
}

// (parameter, ...)
static void parse_parameters(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    if (!ptx_accept(lexer, "(") || ptx_accept(lexer, ")"))
        return;
    do {
        PtxParameter parameter = ptx_parse_parameter(parser);
        g_array_append_val(parser->function->parameters, parameter);
    } while (ptx_accept(lexer, ","));
    ptx_expect(lexer, ")");
}

// The function that the header names, made if this is its first mention. NULL after an error.
static Function *declare_function(Parser *parser)
{
    Lexer ahead = parser->lexer; // the name comes after the result
    if (ptx_accept(&ahead, "("))
        ptx_skip_past(&ahead, ")");
    Token name = ahead.token;
    g_free(ahead.error);
    GPtrArray *functions = parser->module->functions;
    const Symbol *symbol = ptx_look_up(parser, name);
    if (symbol != NULL && symbol->kind == SYMBOL_FUNCTION) {
        Function *function = functions->pdata[symbol->index];
        if (!function->is_defined)
            return function;
        ptx_lexer_fail(&parser->lexer, "`%.80s` is defined twice", function->kernel.name);
        return NULL;
    }
    if (functions->len == MAX_FUNCTIONS)
        ptx_lexer_fail(&parser->lexer, "the module has too many functions");
    ptx_define(parser, name, (Symbol){SYMBOL_FUNCTION, .index = functions->len});
    return ptx_function_new(parser->module, ptx_spell(parser, name));
}

// {(result)} name {(parameters)} tuning, then a body or a semicolon
static void parse_function(Parser *parser, bool is_kernel)
{
    Lexer *lexer = &parser->lexer;
    Function *function = lexer->error == NULL ? declare_function(parser) : NULL;
    if (function == NULL)
        return;
    function->is_kernel = is_kernel;
    function->kernel.argument_bytes = 0;
    function->result = (PtxParameter){0};
    g_array_set_size(function->parameters, 0);
    parser->function = function;
    parser->location = 0;
    g_hash_table_remove_all(parser->presets);

    ptx_open_scope(parser);
    if (ptx_accept(lexer, "(")) {
        function->result = ptx_parse_parameter(parser);
        ptx_expect(lexer, ")");
    }
    ptx_expect_kind(lexer, TOKEN_NAME);
    parse_parameters(parser);
    parse_tuning(parser);
    if (!ptx_accept(lexer, ";"))
        parse_body(parser);
    ptx_close_scope(parser);
    parser->function = NULL;
}

// .alias name, function;
static void parse_alias(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    Token name = ptx_expect_kind(lexer, TOKEN_NAME);
    ptx_expect(lexer, ",");
    const Symbol *original = ptx_look_up(parser, ptx_expect_kind(lexer, TOKEN_NAME));
    if (original != NULL)
        ptx_define(parser, name, *original);
    ptx_expect(lexer, ";");
}

static void parse_top_level(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    bool is_extern = ptx_accept(lexer, ".extern");
    if (ptx_next_is(lexer, ".visible") || ptx_next_is(lexer, ".weak") || ptx_next_is(lexer, ".common"))
        ptx_take(lexer);
    if (ptx_accept(lexer, ".entry"))
        parse_function(parser, true);
    else if (ptx_accept(lexer, ".func"))
        parse_function(parser, false);
    else if (starts_variable(lexer))
        ptx_parse_variables(parser, is_extern);
    else if (ptx_accept(lexer, ".file"))
        parse_file(parser);
    else if (ptx_accept(lexer, ".alias"))
        parse_alias(parser);
    else if (ptx_accept(lexer, ".section"))
        ptx_skip_past(lexer, "}");
    else if (ptx_accept(lexer, ".pragma"))
        ptx_skip_past(lexer, ";");
    else
        ptx_lexer_fail(lexer, "expected a function, a variable or a directive");
}

// .version 9.0  .target sm_75{, option}  .address_size 64
static void parse_header(Lexer *lexer)
{
    ptx_expect(lexer, ".version");
    ptx_expect_kind(lexer, TOKEN_DOUBLE);
    ptx_expect(lexer, ".target");
    do
        ptx_expect_kind(lexer, TOKEN_NAME);
    while (ptx_accept(lexer, ","));
    ptx_expect(lexer, ".address_size");
    ptx_expect(lexer, "64");
}

PtxModule *ptx_parse(const char *text, size_t length, char **error)
{
    Parser parser = {
        .module = ptx_module_new(),
        .spelling = g_string_new(NULL),
        .opcode_name = g_string_new(NULL),
        .locations = g_hash_table_new(NULL, NULL),
        .presets = ptx_presets_new(),
        .jumps = g_array_new(FALSE, FALSE, sizeof(Jump)),
    };
    ptx_lexer_start(&parser.lexer, text, length);
    if (length > MAX_TEXT_BYTES)
        ptx_lexer_fail(&parser.lexer, "the text is longer than %d MiB", MAX_TEXT_BYTES >> 20);
    parse_header(&parser.lexer);
    ptx_open_scope(&parser);
    while (parser.lexer.token.kind != TOKEN_END)
        parse_top_level(&parser);
    ptx_close_scope(&parser);
    if (parser.lexer.error == NULL && !ptx_link(parser.module))
        ptx_lexer_fail(&parser.lexer, "too many kernels share too many functions");

    g_string_free(parser.spelling, TRUE);
    g_string_free(parser.opcode_name, TRUE);
    g_hash_table_unref(parser.locations);
    g_hash_table_unref(parser.presets);
    g_array_unref(parser.jumps);
    *error = parser.lexer.error;
    if (*error != NULL) {
        ptx_free(parser.module);
        return NULL;
    }
    return parser.module;
}
