"""`hantei app` as a process of the test's own, and a plain client for it."""

import contextlib
import http.client
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

EXAMPLES = Path(__file__).parents[1] / "examples"


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    content: bytes

    @property
    def text(self):
        return self.content.decode()


class App(NamedTuple):
    process: subprocess.Popen
    url: str
    temporary: Path

    @property
    def port(self):
        return urlsplit(self.url).port

    @property
    def token(self):
        return self.url.partition("token=")[2]

    def ask(self, path, method="GET", body=None, **headers):
        """With the cookie, unless another is given."""
        headers = {"Cookie": f"hantei-{self.port}={self.token}"} | {
            name.replace("_", "-"): text for name, text in headers.items()
        }
        with contextlib.closing(
            http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        ) as connection:
            connection.request(method, path, body, headers)
            answer = connection.getresponse()
            return Answer(answer.status, answer.headers, answer.read())

    def upload(self, content, name="rows.csv", to="/report?lang=en", field="file", **headers):
        head = f'--cut\r\nContent-Disposition: form-data; name="{field}"; filename="{name}"\r\n\r\n'
        body = head.encode() + content + b"\r\n--cut--\r\n"
        return self.ask(
            to, "POST", body, Content_Type="multipart/form-data; boundary=cut", **headers
        )

    def address_of(self, content, name="rows.csv", **options):
        return self.upload(content, name, **options).headers["Location"]


@contextlib.contextmanager
def running(temporary):
    command = [sys.executable, "-m", "hantei", "app", "--no-browser"]
    environment = os.environ | {"TMPDIR": str(temporary)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            yield App(process, process.stdout.readline().strip(), temporary)
        finally:
            process.terminate()
