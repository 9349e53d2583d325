"""A web server on loopback that notes what it sends, and DuckDB file systems that read from it.

There is no package of httpfs for our DuckDB release. These file systems fetch through fsspec, and list
as httpfs does (`HTTPFileSystem::Glob` and `S3GlobResult` in its source).
"""

import contextlib
import fnmatch
import re
import threading
from collections.abc import Iterator
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from fsspec.implementations.http import HTTPFileSystem


class Server(ThreadingHTTPServer):
    def __init__(self, root: Path) -> None:
        super().__init__(("127.0.0.1", 0), partial(_Handler, directory=str(root)))
        self.root, self.url = root, f"http://127.0.0.1:{self.server_port}"
        self.sent: list[tuple[Path, range]] = []
        """Each GET: the file or folder, and the bytes of a file."""
        self.drops_after: int | None = None
        """From this GET on, the connection is closed halfway through the body."""


class _Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def log_message(self, *_: object, **__: object) -> None:
        pass

    def do_GET(self) -> None:
        path = Path(self.translate_path(self.path))
        if not path.is_file():
            self.server.sent.append((path, range(0)))
            return super().do_GET()
        size, asked = path.stat().st_size, re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers["Range"] or "")
        wanted = range(int(asked[1]), min(int(asked[2]) + 1, size)) if asked else range(size)
        self.close_connection = len(self.server.sent) >= (self.server.drops_after or float("inf"))
        self.server.sent.append((path, wanted))
        self.send_response(206 if asked else 200)
        self.send_header("Content-Range", f"bytes {wanted.start}-{wanted.stop - 1}/{size}")
        self.send_header("Content-Length", str(len(wanted)))
        self.end_headers()
        with path.open("rb") as file:
            file.seek(wanted.start)
            self.wfile.write(file.read(len(wanted) // 2 if self.close_connection else len(wanted)))
        return None


@contextlib.contextmanager
def serving(root: Path) -> Iterator[Server]:
    with Server(root) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class Web(HTTPFileSystem):  # type: ignore[misc]
    """`http://`. Every read is one request."""

    protocol: Any = "http"
    cachable = False

    def __init__(self) -> None:
        super().__init__(cache_type="none")
        # The asynchronous base class sets its own on the instance.
        self.glob = self.list_as_httpfs

    def list_as_httpfs(self, path: str) -> list[str]:
        if "*" in path:
            raise ValueError("httpfs refuses * over HTTP")
        return [path]


class Bucket(Web):
    """`s3://bucket/`, with the files of the server as its keys."""

    protocol = "s3"

    def __init__(self, server: Server) -> None:
        super().__init__()
        self.server = server

    def encode_url(self, url: str) -> Any:
        return super().encode_url(url.replace("s3://bucket", self.server.url))

    def list_as_httpfs(self, path: str) -> list[str]:
        if not re.search(r"[*\[]", path):
            return [path]
        pattern = [part for part in path.removeprefix("s3://bucket").split("/") if part]
        keys = [file.relative_to(self.server.root) for file in self.server.root.rglob("*") if file.is_file()]
        return [f"s3://bucket/{key}" for key in keys if _matches(list(key.parts), pattern)]


def _matches(key: list[str], pattern: list[str]) -> bool:
    if not key or not pattern or pattern == ["**"]:
        return bool(key) == bool(pattern)
    return fnmatch.fnmatchcase(key[0], pattern[0]) and _matches(key[1:], pattern[1:])
