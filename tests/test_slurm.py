"""`sweep --slurm` on a real one-node cluster, which lives in a temporary folder."""

import getpass
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from random_traces import ALL_SIZES, as_text, random_trace
from test_sweep import tables

ONE_POINT = ["--managers", "genms", "--heaps", "8M"]
MAX_ARRAY_SIZE = 3
# Slurm's daemons listen everywhere, or else at the address of the computer's name.
ADDRESS = socket.gethostbyname(socket.gethostname())
CONFIGURATION = """
ClusterName=test
SlurmctldHost=localhost({address})
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
TaskProlog={folder}/prolog
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MaxArraySize={array_size}
NodeName=localhost NodeAddr={address} CPUs=4 RealMemory=8000
PartitionName=usual Nodes=localhost Default=YES
PartitionName=other Nodes=localhost
PartitionName=closed Nodes=localhost State=DOWN
"""


def wait_for(condition):
    for _ in range(600):
        if found := condition():
            return found
        time.sleep(0.1)
    pytest.fail("waited in vain")


def free_ports(count):
    with ExitStack() as stack:
        servers = [stack.enter_context(socket.create_server((ADDRESS, 0))) for _ in range(count)]
        return [server.getsockname()[1] for server in servers]


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=60).stdout.strip()


def queued(*options):
    return slurm("squeue", "--noheader", "--array", "--format=%i", *options).split()


@pytest.fixture(scope="module", autouse=True)
def cluster():
    if not ADDRESS.startswith("127."):
        pytest.skip("the cluster must stay on loopback, and this computer's name is not there")
    with ExitStack() as stack:
        # Not under tmp_path, which may be too long for a socket's name.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        for name in list(os.environ):
            if name.startswith(("SLURM_", "SBATCH_", "SQUEUE_", "SCANCEL_")):
                patch.delenv(name)
        patch.setenv("SLURM_CONF", str(folder / "slurm.conf"))

        def start(name, *arguments):
            log = stack.enter_context((folder / f"{name}.log").open("w"))
            command = [f"/usr/sbin/{name}", *arguments]
            daemon = stack.enter_context(subprocess.Popen(command, stdout=log, stderr=log))
            stack.callback(daemon.terminate)

        folder.chmod(0o755)
        (folder / "spool").mkdir()
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(os.urandom(128))
        # Each task first runs what the test put in BEFORE_TASK.
        (folder / "prolog").write_text('#!/bin/sh\neval "$BEFORE_TASK"\nexit 0\n')
        (folder / "prolog").chmod(0o755)
        (folder / "slurm.conf").write_text(
            CONFIGURATION.format(
                folder=folder,
                address=ADDRESS,
                ports=free_ports(2),
                user=getpass.getuser(),
                array_size=MAX_ARRAY_SIZE,
            )
        )
        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        start("munged", "--foreground", f"--socket={folder}/munge.socket", *files)
        wait_for((folder / "munge.socket").exists)
        start("slurmctld", "-D")
        start("slurmd", "-D", "-N", "localhost")
        wait_for(lambda: slurm("sinfo", "--noheader", "-p", "usual", "--format=%T") == "idle")
        stack.callback(wait_for, lambda: not queued())
        stack.callback(slurm, "scancel", "--user", getpass.getuser())
        yield


@pytest.fixture
def trace(tmp_path):
    path = tmp_path / "trace.txt"
    path.write_text(as_text(random_trace(1, 8000, 100, ALL_SIZES)))
    return path


@pytest.fixture
def start(heapsim, trace, tmp_path):
    """Starts a sweep of `trace` into tmp_path/out, and leaves it running."""
    with ExitStack() as stack:

        def start(*options, program=heapsim.path, **variables):
            sweep = subprocess.Popen(
                [program, "sweep", trace, "-o", tmp_path / "out", "--slurm", *options],
                env=os.environ | variables,
                stderr=subprocess.PIPE,
                text=True,
            )
            stack.enter_context(sweep)
            stack.callback(sweep.terminate)
            return sweep

        yield start


def local_tables(heapsim, folder, *arguments):
    heapsim("sweep", "-o", folder / "local", *arguments)
    return tables(folder / "local")


@pytest.mark.parametrize("odd", ["%a%%", "\\%a"])
def test_any_names_and_more_tasks_than_an_array_give_the_local_bytes(heapsim, tmp_path, odd):
    name = f"$(touch x) `touch x` '\" {odd} \n\udcff"
    trace = tmp_path / f"{name}.txt"
    padding = "new 0xfff 64\n" + "load 0xfff 0 8\n" * 200_000  # so that the tape is worth keeping
    trace.write_text(as_text(random_trace(1, 8000, 100, ALL_SIZES)) + padding)
    options = [trace, "--managers", "lea,genms,rc:bits=2/3", "--heaps", "0.5x,1x,3live,8M"]
    log, inode = tmp_path / "tasks", "stat -c %i ./*/slurm/tapes/*-64.*"
    before = f"echo $SLURM_JOB_PARTITION $SLURM_MEM_PER_NODE $({inode}) >> {log}"
    command = ["sweep", *options, "-o", name, "--slurm", "--sbatch=-p other", "--sbatch=-t 5"]
    heapsim(*command, cwd=tmp_path, env={"BEFORE_TASK": before, "SQUEUE_STATES": "FAILED"})
    assert tables(tmp_path / name) == local_tables(heapsim, tmp_path, *options)
    assert not list(tmp_path.rglob("x"))
    assert all((job / "0.log").exists() for job in (tmp_path / name).glob("slurm/heapsim-*"))

    tasks = [line.split() for line in log.read_text().splitlines()]
    assert len(tasks) == 3 + 4  # a search for each collector, then a batch for each manager
    (tape,) = (tmp_path / name).glob("slurm/tapes/*-64.*")
    for partition, megabytes, number in tasks:
        assert (partition, int(number)) == ("other", tape.stat().st_ino)
        assert 256 < int(megabytes) < 1000

    again = heapsim(*command, cwd=tmp_path)
    assert again.stderr == "[15/15 points] already done\n"


def test_a_killed_task_runs_again(heapsim, start, trace, tmp_path):
    options = ["--managers", "genms", "--heaps", "8M,9M"]
    once = f"mkdir {tmp_path}/began && sleep 60"
    sweep = start(*options, "--sbatch=--mem-per-cpu=300", BEFORE_TASK=once)
    wait_for((tmp_path / "began").exists)
    slurm("scancel", *queued())
    assert sweep.communicate()[1].count("will run again") == 1
    assert sweep.returncode == 0
    assert tables(tmp_path / "out") == local_tables(heapsim, tmp_path, trace, *options)


def test_a_task_out_of_memory_gets_more(start, tmp_path):
    log = tmp_path / "memory"
    # This cluster enforces no limit, so the test writes what Slurm would.
    complain = f"echo oom-kill >> $(echo {tmp_path}/out/slurm/heapsim-*)/0.log"
    fail_once = f"mkdir {tmp_path}/once && {complain} && kill -KILL $PPID"
    sweep = start(*ONE_POINT, BEFORE_TASK=f"echo $SLURM_MEM_PER_NODE >> {log}; {fail_once}")
    assert sweep.wait() == 0
    first, second = map(int, log.read_text().split())
    assert second in (2 * first - 1, 2 * first)


def test_an_interruption_cancels_the_tasks_and_the_sweep_resumes(heapsim, start, trace, tmp_path):
    heapsim("sweep", trace, "-o", tmp_path / "out", *ONE_POINT)
    earlier = tables(tmp_path / "out")
    options = ["--managers", "genms,lea", "--heaps", "8M"]
    sweep = start(*options, "--sbatch=--partition=closed")
    wait_for(queued)
    sweep.send_signal(signal.SIGINT)
    assert sweep.wait() == -signal.SIGINT
    assert not queued()
    assert tables(tmp_path / "out") == earlier
    assert "[1/4 points] already done" in start(*options).communicate()[1]
    assert tables(tmp_path / "out") == local_tables(heapsim, tmp_path, trace, *options)


def test_nodes_use_the_machine_that_the_sweep_began_with(heapsim, start, trace, tmp_path):
    machine = tmp_path / "machine"
    machine.write_text("base = modern\ncpi = 0.7\n")
    options = [*ONE_POINT, "--machine", machine]
    expected = local_tables(heapsim, tmp_path, trace, *options)
    assert start(*options, BEFORE_TASK=f"echo base = g5 > {machine}").wait() == 0
    assert tables(tmp_path / "out") == expected


def test_another_build_on_the_nodes_is_an_error_that_names_the_log(heapsim, start, tmp_path):
    heapsim("sweep", tmp_path / "trace.txt", "-o", tmp_path / "local", *ONE_POINT)
    ours = json.loads((tmp_path / "local/sweep.json").read_text())["fingerprint"].encode()
    program, other = (Path(shutil.copy(heapsim.path, tmp_path / name)) for name in "ab")
    other.write_bytes(other.read_bytes().replace(ours, b"0" * len(ours)))
    sweep = start(*ONE_POINT, program=program, BEFORE_TASK=f"mv {other} {program}")
    last = sweep.communicate()[1].splitlines()[-1]
    assert sweep.returncode == 1
    (log,) = re.findall(r"failed 3 times; its log is (\S+)", last)
    assert "the build of heapsim" in Path(log).read_text()
    assert not list((tmp_path / "out/points").iterdir())
    assert not (tmp_path / "out/results.csv").exists()


def test_a_task_refuses_a_trace_that_has_changed(heapsim, start, trace, tmp_path):
    assert start(*ONE_POINT).wait() == 0
    (tasks,) = tmp_path.glob("out/slurm/*/tasks.json")
    trace.write_text(trace.read_text() + "work 1\n")
    assert f"{trace} on " in heapsim.error("sweep-task", tasks, 0)


def test_what_slurm_refuses_is_one_line(heapsim, trace, tmp_path):
    command = ["sweep", trace, "-o", tmp_path / "out", *ONE_POINT, "--slurm"]
    assert "invalid partition" in heapsim.error(*command, "--sbatch=-p none")
    assert "sbatch" in heapsim.error(*command, env={"PATH": str(tmp_path)})
    assert "must be a file" in heapsim.error(*command, "-", status=2)


@pytest.mark.parametrize("is_late", [False, True], ids=["accepted", "late"])
def test_a_submission_that_timed_out_runs_once(start, tmp_path, is_late):
    """A late one reaches the queue just before the second, and is held so that it cannot start."""
    real = shutil.which("sbatch")
    (tmp_path / "sbatch").write_text(f"""#!/bin/sh
if mkdir {tmp_path}/timed-out; then
    {":" if is_late else real} "$@"
    echo "sbatch: error: Socket timed out on send/recv operation" >&2
    exit 1
fi
{real} --hold "$@" >&2
exec {real} "$@"
""")
    (tmp_path / "sbatch").chmod(0o755)
    log = tmp_path / "tasks"
    sweep = start(*ONE_POINT, PATH=f"{tmp_path}:{os.environ['PATH']}", BEFORE_TASK=f"echo >> {log}")
    assert sweep.wait(60) == 0
    assert log.read_text() == "\n"
    assert not queued()
