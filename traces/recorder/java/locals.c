#include "traces/recorder/java/locals.h"

#include <pub_tool_wordfm.h>

/* Past the specification's bytecodes come those that HotSpot rewrites them to. */
enum {
    STORE = 54,   /* five kinds, each with an index */
    STORE_0 = 59, /* and four of each kind without */
    FIRST_IF = 153,
    GOTO = 167,
    TABLE_SWITCH = 170,
    LOOKUP_SWITCH = 171,
    FIRST_RETURN = 172,
    LAST_RETURN = 177,
    THROW = 191,
    WIDE = 196,
    IF_NULL = 198,
    IF_NOT_NULL = 199,
    WIDE_GOTO = 200,
    LINEAR_SWITCH = 228,
    BINARY_SWITCH = 229,
    FINALIZING_RETURN = 232
};
enum { LONG_KIND = 1, DOUBLE_KIND = 3, REFERENCE_KIND = 4, KINDS };

/* 0 for a subroutine's or a breakpoint, which are not followed, and for those of varying length.
 * One that stands for several has the length of the first, since the others are still there. */
static const UChar lengths[256] = {
    [0 ... 15] = 1,    [16] = 2,          [17] = 3,          [18] = 2,          [19 ... 20] = 3,
    [21 ... 25] = 2,   [26 ... 53] = 1,   [54 ... 58] = 2,   [59 ... 131] = 1,  [132] = 3,
    [133 ... 152] = 1, [153 ... 167] = 3, [172 ... 177] = 1, [178 ... 184] = 3, [185 ... 186] = 5,
    [187] = 3,         [188] = 2,         [189] = 3,         [190 ... 191] = 1, [192 ... 193] = 3,
    [194 ... 195] = 1, [197] = 4,         [198 ... 199] = 3, [200] = 5,         [203 ... 219] = 3,
    [220 ... 223] = 1, [224 ... 226] = 2, [227] = 3,         [230] = 2,         [231] = 3,
    [232] = 1,         [233 ... 235] = 3, [236] = 1,         [237] = 2};

struct flow {
    const UChar *code;
    Int bytes;
    local_set *sets;
    bool has_changed;
};

static Int number_at(const UChar *place, UInt bytes)
{
    Int number = *place - (*place >> 7 << 8); /* it has a sign */
    while (--bytes)
        number = (Int)((UInt)number << 8 | *++place);
    return number;
}

static void reach(struct flow *flow, Long target, local_set set)
{
    if (target < 0 || target >= flow->bytes || !(flow->sets[target] & ~set))
        return;
    flow->sets[target] &= set;
    flow->has_changed = true;
}

static local_set after_store(local_set set, UInt kind, UInt index)
{
    local_set words = kind == LONG_KIND || kind == DOUBLE_KIND ? 3 : 1;
    words = index < LOCALS_IN_SET ? words << index : 0;
    return kind == REFERENCE_KIND ? set | words : set & ~words;
}

static local_set after(const UChar *bytecode, local_set set)
{
    UInt operation = bytecode[*bytecode == WIDE];
    if (operation - STORE < KINDS)
        return after_store(set, operation - STORE,
                           *bytecode == WIDE ? (UShort)number_at(bytecode + 2, 2) : bytecode[1]);
    if (operation - STORE_0 < 4 * KINDS)
        return after_store(set, (operation - STORE_0) / 4, (operation - STORE_0) % 4);
    return set;
}

/* After the default come the bounds and a target for each value, or a count and pairs. */
static Int follow_switch(struct flow *flow, Int at)
{
    const UChar *words = flow->code + VG_ROUNDUP(at + 1, 4);
    bool is_table = flow->code[at] == TABLE_SWITCH;
    Long count = is_table ? (Long)number_at(words + 8, 4) - number_at(words + 4, 4) + 1
                          : number_at(words + 4, 4);
    Long stride = is_table ? 4 : 8;
    reach(flow, at + number_at(words, 4), flow->sets[at]);
    for (Long index = 0; index < count; index++)
        reach(flow, at + number_at(words + 12 + index * stride, 4), flow->sets[at]);
    return (Int)(words + (is_table ? 12 : 8) + count * stride - (flow->code + at));
}

/* Passes the set on to the bytecode's successors. Returns its length, or 0 to give up. */
static Int follow_bytecode(struct flow *flow, Int at)
{
    const UChar *bytecode = flow->code + at;
    UInt operation = *bytecode;
    if (operation == TABLE_SWITCH || operation == LOOKUP_SWITCH || operation == LINEAR_SWITCH ||
        operation == BINARY_SWITCH)
        return follow_switch(flow, at);
    Int length = operation == WIDE ? 2 * lengths[bytecode[1]] : lengths[operation];
    local_set set = after(bytecode, flow->sets[at]);
    bool jumps = operation == GOTO || operation == WIDE_GOTO;
    if (jumps || (operation >= FIRST_IF && operation < GOTO) || operation == IF_NULL ||
        operation == IF_NOT_NULL)
        reach(flow, at + number_at(bytecode + 1, length - 1), set);
    if (!jumps && (operation < FIRST_RETURN || operation > LAST_RETURN) && operation != THROW &&
        operation != FINALIZING_RETURN)
        reach(flow, at + length, set);
    return length;
}

static bool follow_to_fixed_point(struct flow *flow)
{
    do {
        flow->has_changed = false;
        for (Int at = 0, length; at < flow->bytes; at += length)
            if (!(length = follow_bytecode(flow, at)))
                return false;
    } while (flow->has_changed);
    return true;
}

const local_set *find_reference_locals(const UChar *code, Int bytes, UInt parameter_words)
{
    static WordFM *known;
    UWord found;
    if (!known)
        known = VG_(newFM)(VG_(malloc), "methods", VG_(free), NULL);
    if (VG_(lookupFM)(known, NULL, &found, (UWord)code))
        return (const local_set *)found;

    SizeT room = bytes * sizeof(local_set);
    struct flow flow = {code, bytes, VG_(memset)(VG_(malloc)("locals", room), 0xff, room)};
    if (parameter_words < LOCALS_IN_SET)
        flow.sets[0] = ((local_set)1 << parameter_words) - 1;
    if (!follow_to_fixed_point(&flow))
        VG_(memset)(flow.sets, 0xff, room);
    VG_(addToFM)(known, (UWord)code, (UWord)flow.sets);
    return flow.sets;
}
