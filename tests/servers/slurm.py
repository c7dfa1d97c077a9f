"""A Slurm cluster of two nodes, with its own MUNGE daemon, all run as the current user."""

import getpass
import os
import signal
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.servers.process import HOST, free_port, run, server_folder, serving

NODES = ("one", "two")


@dataclass(frozen=True)
class Slurm:
    configuration: Path

    @property
    def env(self) -> dict[str, str]:
        """What srun needs to find this cluster."""
        return {"SLURM_CONF": str(self.configuration)}

    def command(self, *words: str | Path) -> list[str | Path]:
        return ["env", f"SLURM_CONF={self.configuration}", *words]

    def ask(self, *words: str) -> str:
        return run(self.command(*words))


def configuration(folder: Path) -> str:
    settings = {
        "ClusterName": "outfeed",
        "SlurmctldHost": f"{socket.gethostname().split('.')[0]}({HOST})",
        "SlurmctldPort": free_port(),
        "SlurmUser": getpass.getuser(),
        "SlurmdUser": getpass.getuser(),
        "AuthInfo": f"socket={folder}/munge.socket",
        "CommunicationParameters": "NoCtldInAddrAny,NoInAddrAny",
        "StateSaveLocation": folder,
        "SlurmctldPidFile": f"{folder}/slurmctld.pid",
        "SlurmdPidFile": f"{folder}/%n.pid",
        "SlurmdSpoolDir": f"{folder}/%n",
        "SlurmdParameters": "config_overrides",
        "ProctrackType": "proctrack/linuxproc",
        "TaskPlugin": "task/none",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_CPU",
        "MpiDefault": "none",
        "MailProg": "/bin/true",
        "ReturnToService": 2,
    }
    lines = [f"{name}={value}" for name, value in settings.items()]
    lines += [f"NodeName={node} NodeHostname={HOST} NodeAddr={HOST} Port={free_port()} CPUs=4" for node in NODES]
    return "\n".join([*lines, "PartitionName=all Nodes=ALL Default=YES State=UP", ""])


@contextmanager
def running_slurm() -> Iterator[Slurm]:
    with server_folder(None) as folder, ExitStack() as daemons:

        def start(command: list[str | Path], greeting: list[str | Path]) -> None:
            daemons.enter_context(serving(command, folder, None, lambda: run(greeting), signal.SIGTERM))

        key = folder / "munge.key"
        key.write_bytes(os.urandom(128))
        key.chmod(0o600)
        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        munge_socket = f"--socket={folder}/munge.socket"
        start(["/usr/sbin/munged", "-F", "--force", munge_socket, *files], ["munge", "-n", munge_socket])

        cluster = Slurm(folder / "slurm.conf")
        cluster.configuration.write_text(configuration(folder))
        # No control group is used. Any other choice stops slurmd where there are none, or no systemd to ask for one.
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        start(cluster.command("/usr/sbin/slurmctld", "-D"), cluster.command("scontrol", "show", "partition"))
        for node in NODES:
            (folder / node).mkdir()
            is_idle = cluster.command("sh", "-c", f"sinfo -h -n {node} -o %t | grep -qx idle")
            start(cluster.command("/usr/sbin/slurmd", "-D", "-N", node), is_idle)
        yield cluster
