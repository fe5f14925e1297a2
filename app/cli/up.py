"""`uberbot up`."""

import os

import click

from uberbot.app.cli.asking import home_path
from uberbot.app.cli.output import json_option, print_json
from uberbot.app.folder import Folder
from uberbot.core.errors import BadInput

_GRACE_S_MIN = 0.1


@click.command()
@click.option("--name", help="What the other machines call this one.  [default: as before, or the host's name]")
@click.option("--listen", default="0.0.0.0:7433", show_default=True, metavar="HOST:PORT", help="Where peers connect.")
@click.option("--advertise", metavar="HOST:PORT", help="The only address that peers are told to dial.")
@click.option("--dial", multiple=True, metavar="NAME=HOST:PORT", help="Dial a peer here, whatever it advertises.")
@click.option(
    "--web", metavar="HOST:PORT|off", help="Where to serve the page.  [default: 127.0.0.1:7434, or the next free port]"
)
@click.option(
    "--log", type=click.Path(dir_okay=False), help="Log here, in files of bounded size, and not to the terminal."
)
@click.option("--trace", type=click.Path(dir_okay=False), help="For fault tests: append this machine's history here.")
@click.option(
    "--clock-file", type=click.Path(dir_okay=False), help="For fault tests: holds an offset for the wall clock."
)
@click.option("--script", metavar="SCENARIO", help="For fault tests: answer and run routines as this scenario does.")
@json_option
def up(
    name: str | None,
    listen: str,
    advertise: str | None,
    dial: tuple[str, ...],
    web: str | None,
    log: str | None,
    trace: str | None,
    clock_file: str | None,
    script: str | None,
    as_json: bool,
) -> None:
    """Run this machine, until Ctrl-C or SIGTERM.

    UBERBOT_GRACE sets how long a silent holder keeps the lease. The default is 10m; give every machine the same.
    """
    from contextlib import redirect_stdout
    from sys import stderr, stdout

    from uberbot.app import logs, startup
    from uberbot.core.members import checked_machine_name
    from uberbot.core.timing import Timing
    from uberbot.transport.endpoints import Endpoint, parse_address, parse_page_endpoint

    def address(text: str) -> str:
        return ",".join(map(str, parse_address(text)))

    if malformed := [entry for entry in dial if "=" not in entry]:
        raise BadInput(f"--dial {malformed[0]!r} names no machine; write NAME=HOST:PORT")
    options = startup.Options(
        None if name is None else checked_machine_name(name),
        Endpoint.parse(listen),
        None if advertise is None else address(advertise),
        {peer: address(text) for peer, _, text in (entry.rpartition("=") for entry in dial)},
        Timing(_grace_s()),
        None if web is None else "off" if web == "off" else parse_page_endpoint(web),
        startup.Instruments(trace, clock_file, script),
    )
    logs.start(log)
    with redirect_stdout(stderr if as_json else stdout):
        startup.run(Folder(home_path()), options)
    if as_json:
        print_json({"stopped": True})


def _grace_s() -> float:
    from uberbot.core.timetext import parse_duration
    from uberbot.core.timing import GRACE_S

    try:
        grace_s = parse_duration(os.environ.get("UBERBOT_GRACE") or GRACE_S)
    except BadInput as error:
        raise BadInput(f"UBERBOT_GRACE: {error}") from None
    if grace_s < _GRACE_S_MIN:
        raise BadInput(f"UBERBOT_GRACE must be {_GRACE_S_MIN}s or more; unset it for the default of 10m")
    return grace_s
