"""`stats`, and the further columns of `oracle --csv`."""

import csv
import io
from collections import Counter

import pytest
from random_traces import ALL_SIZES, as_text, random_trace
from report.demographics import draw_demographics

TRACE = """
class 1 zeroed align 64
new 1 100 =table
root 0 1
thread 7
as 1
new 2 24 node, big
link 1 0 2
link 2 0 1
new 3 1000 buffer
free 2
link 1 0 3
new 4 0 buffer
free 3
free 4
"""


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


def column(rows, name, key):
    return {
        int(row["up_to_bytes"]): int(row[key])
        for row in rows
        if row["name"] == name and int(row[key])
    }


def test_a_trace_worked_out_by_hand(heapsim):
    rows = table(heapsim("stats", "-", "--csv", input=TRACE).stdout)
    assert column(rows, "all", "objects") == {0: 1, 32: 1, 128: 1, 1024: 1}
    assert column(rows, "all", "dying_bytes") == {0: 1000, 1024: 24}
    assert column(rows, "all", "surviving_bytes") == {0: 124, 32: 124, 128: 124, 1024: 100}
    assert column(rows, "'=table", "pointer_writes") == {32: 1, 1024: 1}
    assert column(rows, "all", "writes_to_younger") == {32: 1, 1024: 1}
    assert column(rows, "node, big", "pointer_writes") == {0: 1}
    assert column(rows, "class 1 zeroed align 64", "bytes") == {32: 24}
    shown = " ".join(heapsim("stats", "-", input=TRACE).stdout.split())
    assert "32 B 25.00% 2.14% 50.00% 11.03% 33.33% 33.33%" in shown
    assert "2 1000 B 500 B 0 B - 0 buffer" in shown


@pytest.mark.parametrize("oracle", ["live", "reach"])
def test_lifetimes_are_those_of_the_rows_of_deaths(heapsim, oracle):
    text = as_text(random_trace(3, 3000, 100, ALL_SIZES))
    objects = table(heapsim("oracle", "-", "--csv", input=text).stdout)
    allocated = [0]
    for each in objects:
        allocated.append(allocated[-1] + int(each["bytes"]))
    expected = Counter()
    for each in objects:
        if each[oracle]:
            age = allocated[int(each[oracle])] - allocated[int(each["born"])]
            expected[age and 1 << (age - 1).bit_length()] += 1
    rows = table(heapsim("stats", "-", "--csv", "--oracle", oracle, input=text).stdout)
    assert column(rows, "all", "dying_objects") == expected
    for kind in ("site", "class"):
        assert sum(int(row["bytes"]) for row in rows if row["by"] == kind) == allocated[-1]


def test_only_what_follows_begin_is_counted(heapsim):
    text = "new 1 64 old\nlink 1 0 1\nbegin\nnew 2 8 young\nlink 1 0 2"
    figures = heapsim.json("stats", "-", input=text)["all"]
    assert (figures["objects"], figures["allocated_bytes"], figures["pointer_writes"]) == (1, 8, 1)


def test_what_a_trace_lacks_is_unknown(heapsim):
    text = "note lacks pointers accesses\nnew 1 8\nfree 1"
    assert heapsim.json("stats", "-", input=text)["all"]["pointer_writes"] is None
    assert "'live' is unknown" in heapsim.error("stats", "-", "--oracle=live", input=text)
    assert "no frees" in heapsim.error("stats", "-", "--oracle=program", input="new 1 8")


def test_a_row_of_deaths_can_have_its_site_class_and_thread(heapsim):
    printed = heapsim("oracle", "-", "--csv", "--columns=thread,site,class", input=TRACE).stdout
    assert [list(row.values())[5:] for row in table(printed)][:2] == [
        ["'=table", "plain", "0"],
        ["node, big", "class 1 zeroed align 64", "7"],
    ]
    assert "not 'size'" in heapsim.error("oracle", "-", "--csv", "--columns=size", status=2)


def test_the_figure_plots_the_same_shares(heapsim, tmp_path):
    sizes, survival, writes, *_ = draw_demographics(heapsim.json("stats", "-", input=TRACE)).panels
    assert list(sizes.lines[1].get_ydata()) == [0, 0.25, 0.5, 0.75, 1, 1]
    assert survival.lines[0].get_xydata()[-2] == pytest.approx([1024, 100 / 1124])
    assert writes.lines[0].get_ydata() == pytest.approx([0, 1 / 3, 2 / 3, 2 / 3, 1, 1])
    result = heapsim("stats", "-", "--figure", tmp_path / "a.svg", input=TRACE)
    assert "4 objects" in result.stdout
    assert "<svg" in (tmp_path / "a.svg").read_text()


def test_in_java_a_class_is_the_programs_own_wherever_it_is_allocated(heapsim):
    sites = ["[B at A.f (A.java:1)", "A$B at A.f (A.java:1)", "[B at A.g (A.java:2)", "[B"]
    text = "\n".join(["note source java", *(f"new 1 24 {site}" for site in sites)])
    classes = heapsim.json("stats", "-", input=text)["classes"]
    assert [(each["name"], each["objects"]) for each in classes] == [("byte[]", 3), ("A$B", 1)]
    rows = heapsim("oracle", "-", "--csv", "--columns=class", input=text).stdout.splitlines()
    assert [row.split(",")[-1] for row in rows] == ["class", "byte[]", "A$B", "byte[]", "byte[]"]
