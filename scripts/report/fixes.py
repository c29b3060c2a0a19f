"""The change to the program itself that would save the most memory."""

from .sweep import DRAG_KINDS, FRAME_SEPARATOR, Site, Trace
from .wording import size

# A smaller saving is not worth an edit: a share of the peak, and bytes.
LEAST_SHARE, LEAST_BYTES = 0.02, 64 << 10
NEARLY_ALL = 0.9
REMEDIES = {
    "late": "free sooner, right after its last use, the memory from {site}",
    "leaked": "free the memory from {site}, which leaks",
    "unused": "let go of the memory from {site}, which stays reachable and is never used again",
    "unread": "do without the memory from {site}, which is written and never read",
}


def known_kinds(trace: Trace) -> list[str]:
    """The kinds of drag that the trace can tell."""
    return [
        kind
        for kind in DRAG_KINDS
        if all(kind in site.idle_bytes for site in trace.sites)
        and not (kind == "leaked" and "leaked_bytes" in trace.withheld)
    ]


def _brief_name(site: Site, trace: Trace) -> str:
    """Its first frame, with the callers only if they tell it from another site."""
    first, *callers = site.name.split(FRAME_SEPARATOR)
    namesakes = sum(each.name.split(FRAME_SEPARATOR)[0] == first for each in trace.sites)
    return ", called from ".join([first or "(no site)", *callers * (namesakes > 1)])


def top_fix(trace: Trace) -> str:
    """Empty if the trace cannot tell."""
    fixes = [(site, kind) for site in trace.sites for kind in known_kinds(trace)]
    if not fixes:
        return ""
    site, kind = max(fixes, key=lambda fix: fix[0].saving_bytes[fix[1]])
    saving = site.saving_bytes[kind]
    if saving < max(LEAST_BYTES, LEAST_SHARE * max(trace.peak_bytes.values())):
        effect = f"lower the peak by at most {size(saving)}" if saving else "not lower the peak"
        return f"In the program, freeing any one site's memory sooner would {effect}."
    unread = 0 if kind == "leaked" else site.unread_bytes or 0
    is_unread = unread >= NEARLY_ALL * site.allocated_bytes
    remedy = REMEDIES["unread" if is_unread else kind].format(site=_brief_name(site, trace))
    sentences = [
        f"Top fix in the program: {remedy}.",
        f"That lowers the peak of its data by {size(saving)}.",
        f"Of what is allocated there, {size(unread)} is written and never read."
        * (not is_unread and unread >= NEARLY_ALL * saving),
        trace.how_to_name_sites,
    ]
    return " ".join(filter(None, sentences))
