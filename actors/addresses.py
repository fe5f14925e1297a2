"""The names of a machine's mailboxes."""

from uberbot.core.stamps import MachineId

MACHINE = "machine"


def link_address(peer: MachineId) -> str:
    return f"link {peer}"


def replica_address(bot: str) -> str:
    return f"replica {bot}"
