"""The part of the answer that is about the process as it runs today: its malloc and its memory."""

from .comparison import OWN_MALLOC, Comparison, present_malloc
from .content import Block, Row, Table
from .managers import Kind
from .sweep import ProcessPeak, Setting, Trace
from .wording import listed, size

NEARLY_ALL = 0.9


def _peak_today(comparison: Comparison, trace: Trace) -> tuple[Setting, ProcessPeak]:
    """Under the program's own malloc, or else the baseline, or else in its smallest run."""
    peaks = {setting: run.process for setting, run in trace.runs.items() if run.process}
    mallocs = (Setting(each, "") for each in (present_malloc([trace]), comparison.malloc) if each)
    setting = next((each for each in mallocs if each in peaks), min(peaks, key=peaks.__getitem__))
    return setting, peaks[setting]


def cautions(comparison: Comparison) -> list[str]:
    programs: dict[str, list[str]] = {}
    helpless = []
    for trace in comparison.sweep.traces:
        if trace.allocator and comparison.malloc not in (None, present_malloc([trace])):
            name = "a malloc of its own" if trace.allocator == OWN_MALLOC else trace.allocator
            programs.setdefault(name, []).append(trace.name)
        if comparison.is_resident:
            _, (resident, unmanaged) = _peak_today(comparison, trace)
            helpless += [trace.name] * (unmanaged >= NEARLY_ALL * resident)
    sentences = [
        f"For {listed(names)}, today's malloc is {name}. The report's ratios are to "
        f"{comparison.malloc}, so they do not show what a change would gain."
        for name, names in programs.items()
    ]
    if helpless:
        text = f"Nearly all the memory of {listed(helpless)} is outside the heap"
        sentences.append(f"{text}, so another malloc cannot help to save it.")
    return sentences


def unmanaged_memory(comparison: Comparison) -> str:
    traces = comparison.sweep.traces
    if not comparison.is_resident:
        whole = [trace for trace in traces if any(run.process for run in trace.runs.values())]
        elsewhere = f" The answer for {listed([each.name for each in whole])} alone has that."
        text = "Footprint is the heap alone, and not the memory of the whole process."
        return text + (elsewhere if whole and len(traces) > 1 else "")
    sentences = []
    for trace in traces:
        setting, (resident, unmanaged) = _peak_today(comparison, trace)
        sentences.append(
            f"Under {setting}, the whole process of {trace.name} peaks at {size(resident)}, of "
            f"which {size(unmanaged)} ({unmanaged / resident:.0%}) is outside the heap."
        )
    return (
        f"{' '.join(sentences)} That part is the program's own mappings and pools, its "
        "statics and stacks, and code. Of these, a manager changes only its library's code."
    )


def adoptable_table(comparison: Comparison) -> list[Block]:
    """For one program, the bytes that a real run with each malloc can be checked against."""
    trace, *others = comparison.sweep.traces
    today = present_malloc([trace])
    rows = [
        Row(
            [
                f"{setting}, today" if setting.series == today else str(setting),
                size(peak.resident_bytes),
                size(peak.resident_bytes - peak.unmanaged_bytes),
                size(peak.unmanaged_bytes),
            ],
            str(setting.series),
        )
        for setting in comparison.of_kind(Kind.ADOPTABLE)
        if not setting.heap and (peak := trace.runs[setting].process)
    ]
    header = ["Real malloc", "Peak resident memory", "In the heap", "Outside it"]
    return [Table(header, rows)] if rows and comparison.is_resident and not others else []
