/* Commands build their output as JSON, and print that as it is or laid out for people. */
#ifndef SUPPORT_JSON_H
#define SUPPORT_JSON_H

#include <jansson.h>
#include <stdint.h>

static inline json_t *json_count(uint64_t count)
{
    return json_integer((json_int_t)count);
}

/* Bytes that are not UTF-8 become U+FFFD. */
json_t *json_text(const char *text);

/* Hands `value` over to `object`, and returns it for filling. */
static inline json_t *put(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
    return value;
}

static inline void put_count(json_t *object, const char *key, uint64_t count)
{
    put(object, key, json_count(count));
}

static inline uint64_t get_count(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

void write_json(FILE *stream, const json_t *value);

/* Replaces the file in one step. */
void save_json(const char *path, const json_t *value);

/* Prints an object to standard output, and releases it. */
void print_object(json_t *object, bool as_json);

#endif
