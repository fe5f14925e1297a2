"""`uberbot doctor`."""

from dataclasses import asdict

import click

from uberbot.app.cli.asking import home_path, report
from uberbot.app.cli.output import json_option
from uberbot.app.folder import Folder


@click.command()
@click.option("--listen", metavar="HOST:PORT", help="The port to check.  [default: the one last advertised]")
@json_option
def doctor(listen: str | None, as_json: bool) -> None:
    """Find what is wrong with this machine, whether or not it is up, and say what to do.

    It changes nothing, and exits 1 if it finds a fault.
    """
    from uberbot.app.doctor import examine
    from uberbot.transport.endpoints import Endpoint

    findings = list(examine(Folder(home_path()), Endpoint.parse(listen) if listen else None))
    lines = []
    for finding in findings:
        lines.append(f"{'FAULT' if finding.level == 'fault' else finding.level:5}  {finding.name:11}  {finding.detail}")
        lines += [f"{'':20}To fix: {finding.remedy}"] * bool(finding.remedy)
    checks = [{"ok": finding.level != "fault", **asdict(finding)} for finding in findings]
    ok = all(check["ok"] for check in checks)
    report(as_json, {"ok": ok, "checks": checks}, lines)
    click.get_current_context().exit(0 if ok else 1)
