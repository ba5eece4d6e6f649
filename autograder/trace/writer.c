#include "trace/writer.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/uio.h>

static const uint8_t PADDING[8];

static int trace_fd = -1; // opened for appending, so each write lands whole
static void (*fail)(int error);

static GMutex tables_lock;
static GHashTable *strings; // text -> StringId
static GHashTable *sites;   // file, line and role in one integer -> SiteId

void trace_writer_open(int fd, void (*on_error)(int error))
{
    trace_fd = fd;
    fail = on_error;
    strings = g_hash_table_new(g_str_hash, g_str_equal);
    sites = g_hash_table_new(NULL, NULL);
}

static void write_parts(const struct iovec *parts, int count, size_t total)
{
    static _Atomic uint64_t size;
    if (atomic_fetch_add(&size, total) + total > MAX_TRACE_BYTES ||
        total > INT32_MAX - 4096) // nor can one write take more
        fail(EFBIG);
    ssize_t written = writev(trace_fd, parts, count);
    if (written != (ssize_t)total)
        fail(written < 0 ? errno : ENOSPC);
}

void trace_write(const Record *record, const void *payload)
{
    size_t bytes = record->payload_bytes, padded = record_padded(bytes);
    struct iovec parts[] = {
        {(void *)record, sizeof *record}, {(void *)payload, bytes}, {(void *)PADDING, padded - bytes}};
    write_parts(parts, G_N_ELEMENTS(parts), sizeof *record + padded);
}

void trace_write_access(OpId op, SiteId site, const RangeSet *bytes, AccessMode mode, uint32_t number)
{
    if (bytes->count > 0 || number != 0)
        trace_write(&(Record){RECORD_ACCESS, .site = site, .payload_bytes = bytes->count * sizeof(Range),
                              .access = {op, mode, number}},
                    bytes->items);
}

void trace_batch_add(GByteArray *batch, const Record *record, const void *payload)
{
    size_t bytes = record->payload_bytes;
    g_byte_array_append(batch, (const guint8 *)record, sizeof *record);
    g_byte_array_append(batch, payload, bytes);
    g_byte_array_append(batch, PADDING, record_padded(bytes) - bytes);
}

void trace_batch_write(GByteArray *batch)
{
    if (batch->len > 0)
        write_parts(&(struct iovec){batch->data, batch->len}, 1, batch->len);
    g_byte_array_set_size(batch, 0);
}

StringId trace_string(const char *text)
{
    if (text == NULL)
        return 0;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&tables_lock);
    StringId id = GPOINTER_TO_UINT(g_hash_table_lookup(strings, text));
    if (id == 0) {
        id = g_hash_table_size(strings) + 1;
        g_hash_table_insert(strings, g_strdup(text), GUINT_TO_POINTER(id));
        trace_write(&(Record){RECORD_STRING, .payload_bytes = strlen(text) + 1}, text);
    }
    return id;
}

SiteId trace_site(const char *file, uint32_t line, SiteRole role)
{
    StringId name = trace_string(file);
    gpointer key = GSIZE_TO_POINTER((gsize)role << 60 | (gsize)name << 32 | line);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&tables_lock);
    SiteId id = GPOINTER_TO_UINT(g_hash_table_lookup(sites, key));
    if (id == 0) {
        id = g_hash_table_size(sites) + 1;
        g_hash_table_insert(sites, key, GUINT_TO_POINTER(id));
        trace_write(&(Record){RECORD_SITE, .name = name, .place = {line, role}}, NULL);
    }
    return id;
}
