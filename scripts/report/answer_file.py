"""answer.json: the report's opening, for programs. docs/report.md describes it."""

import json
from typing import Any

from .advice import advise, least_xmx, xmx_bytes
from .comparison import JAVA, Comparison, Comparisons
from .managers import VM_FLAGS
from .recommendation import Option
from .sweep import MEBIBYTE


def _describe_option(option: Option | None) -> dict[str, Any] | None:
    return option and {
        "manager": option.setting.series.manager,
        "heap": option.setting.heap or None,
        "seconds": option.time,
        "memory_bytes": round(option.memory * MEBIBYTE),
    }


def _describe(comparison: Comparison) -> dict[str, Any]:
    advice, traces = advise(comparison), comparison.sweep.traces
    choice = advice.recommendation
    swept = [series.manager for series in comparison.kinds if comparison.sort == JAVA]
    return {
        "program": comparison.name,
        "recommended": choice and choice.chosen.setting.series.manager,
        "summary": advice.verdict,
        "command": advice.command or None,
        "confirmed": bool(choice and choice.confirmation),
        "time_error": comparison.sweep.measured_error,
        "chosen": _describe_option(choice and choice.chosen),
        "today": _describe_option(choice and choice.today),
        "xmx_bytes": choice and xmx_bytes(comparison, choice),
        "least_xmx_bytes": {name: least_xmx(traces, name) for name in swept if name in VM_FLAGS},
        "top_fix": advice.fix or None,
        "cautions": advice.cautions,
    }


def render_answer(comparisons: Comparisons) -> str:
    """The top level is the answer with which the page opens, but with every trace's cautions."""
    each = {comparison.name: _describe(comparison) for comparison in comparisons.each}
    summaries = [each[comparison.name] for comparison in comparisons.summaries]
    sweep = comparisons.sweep
    return json.dumps(
        summaries[0]
        | {
            "cautions": list({text: None for one in summaries for text in one["cautions"]}),
            "machine": sweep.machine,
            "programs": list(each.values()),
        },
        indent=2,
    )
