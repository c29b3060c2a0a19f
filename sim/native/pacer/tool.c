/* Runs all of a manager's own code on the reference core, and at the end prints the counts of two
 * samples: of its work between pauses, and in them. Calibration stores those with its prices. */
#include "sim/native/pacer/request.h"
#include "traces/recorder/core/pipeline.h"
#include "traces/recorder/emit.h"
#include "traces/recorder/runtime.h"

#include <pub_tool_options.h>

struct range program_heap = {0, MAPPED_LIMIT};

static struct range code;
static Addr pause_start, pause_end;
static bool is_paused;
static uint64_t sums[2][SAMPLE_FIELDS];

void tell(enum message_kind kind, const HChar *format, ...)
{
    (void)kind;
    VG_(printf)("%s\n", format);
}

void drain_log(void)
{
    run_pipeline(flow.words, flow.next);
    flow.next = flow.words;
    access_log.next = access_log.records;
}

static void change_activity(UWord pauses)
{
    drain_log();
    struct core_sample sample = drain_pipeline();
    for (UInt index = 0; index < SAMPLE_FIELDS; index++)
        sums[is_paused][index] += ((uint64_t *)&sample)[index];
    is_paused = pauses;
}

static IRSB *rewrite(VgCallbackClosure *closure, IRSB *block, const VexGuestLayout *layout,
                     const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                     IRType host_word)
{
    (void)layout, (void)extents, (void)host, (void)guest_word, (void)host_word;
    Addr start = closure->readdr;
    if (in_range(code, start))
        return instrument_block(block, start);
    if (start != pause_start && start != pause_end)
        return block;
    IRSB *out = deepCopyIRSBExceptStmts(block);
    IRExpr **arguments = mkIRExprVec_1(mkIRExpr_HWord(start == pause_start));
    addStmtToIRSB(out, IRStmt_Dirty(unsafeIRDirty_0_N(0, "change", change_activity, arguments)));
    for (Int index = 0; index < block->stmts_used; index++)
        addStmtToIRSB(out, block->stmts[index]);
    return out;
}

static Bool handle_request(ThreadId thread, UWord *arguments, UWord *result)
{
    (void)thread;
    *result = 0;
    if (arguments[0] != REQUEST_PACE)
        return False;
    code = (struct range){arguments[1], arguments[2] - arguments[1]};
    pause_start = arguments[3];
    pause_end = arguments[4];
    return True;
}

static void leave_code(ThreadId thread, ULong blocks_run)
{
    (void)thread, (void)blocks_run;
    drain_log();
}

#define COUNT_NAME(name) #name,

static void print_sums(Int status)
{
    (void)status;
    static const HChar *const names[] = {SAMPLE_COUNTS(COUNT_NAME)};
    change_activity(false);
    for (UInt activity = 0; activity < COUNT_OF(sums); activity++)
        for (UInt index = 0; index < SAMPLE_FIELDS; index++)
            VG_(printf)("%s_%s %lu\n", activity ? "paused" : "between", names[index],
                        sums[activity][index]);
}

static void describe_tool(void)
{
    VG_(details_name)("heapsim-pacer");
    VG_(details_description)("the timer of managers' code");
    VG_(details_copyright_author)("It links Valgrind's core, under the GNU GPL.");
    VG_(details_bug_reports_to)("heapsim's maintainers");
    VG_(basic_tool_funcs)(instrument_open, rewrite, print_sums);
    VG_(needs_client_requests)(handle_request);
    VG_(track_stop_client_code)(leave_code);
    VG_(clo_vex_control).guest_chase = False; /* so a block is all the manager's, or none of it */
}

VG_DETERMINE_INTERFACE_VERSION(describe_tool)
