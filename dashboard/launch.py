"""Starts the dashboard: on loopback only, with no usage statistics and no tracebacks."""

import argparse
import os
import socket
import sys
import threading
import time
import webbrowser
from importlib.resources import files
from pathlib import Path

from redraft.core.errors import InputError, RedraftError

LOOPBACK = "127.0.0.1"
_PORTS = range(8501, 8601)
_SETTINGS = {
    "server.headless": "true",
    "server.fileWatcherType": "none",
    "browser.gatherUsageStats": "false",
    "client.showErrorDetails": "none",
    "client.showErrorLinks": "false",
    "client.toolbarMode": "viewer",
    "global.developmentMode": "false",
    "logger.hideWelcomeMessage": "true",
    "logger.level": "warning",
    "runner.magicEnabled": "false",
}


def main(port: int | None = None, open_browser: bool = True, share: bool = False) -> int:
    try:
        port = _free_port(LOOPBACK, port)
    except RedraftError as error:
        print(f"redraft: {error}", file=sys.stderr)
        return error.exit_code
    url = f"http://localhost:{port}"
    print(f"Redraft is at {url}\nPress Ctrl-C to stop it.", flush=True)
    if open_browser:
        threading.Thread(target=_open_when_ready, args=(port, url), daemon=True).start()
    _serve(LOOPBACK, port, ["localhost", LOOPBACK])
    return 0


def _serve(address: str, port: int, hosts: list[str]) -> None:
    from streamlit.web import cli

    theme = files("redraft.theme") / "config.toml"
    settings = {**_SETTINGS, "server.address": address, "server.port": port, "theme.base": theme}
    flags = [f"--{name}={value}" for name, value in settings.items()]
    flags += [f"--server.allowedHosts={host}" for host in hosts]
    cli.main(["run", str(Path(__file__).with_name("app.py")), *flags], standalone_mode=False)


def _free_port(address: str, wanted: int | None) -> int:
    for port in _PORTS if wanted is None else [wanted]:
        with socket.socket() as probe:
            if os.name == "posix":
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind((address, port))
            except (OSError, OverflowError):
                continue
            return int(probe.getsockname()[1])
    raise InputError(
        f"Port {wanted or _PORTS[0]} is in use or not allowed. Choose another: --port N"
    )


def _open_when_ready(port: int, url: str) -> None:
    for _ in range(600):
        with socket.socket() as probe:
            if probe.connect_ex((LOOPBACK, port)) == 0:
                webbrowser.open(url)
                return
        time.sleep(0.1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="redraft")
    parser.add_argument("--port", type=int)
    parser.add_argument("--no-browser", action="store_true")
    parser.add_argument("--share", action="store_true")
    arguments = parser.parse_args()
    sys.exit(main(arguments.port, not arguments.no_browser, arguments.share))
