"""A real mail server and a webhook receiver, on loopback."""

import asyncio
import json
import threading
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller

from tests.support.processes import free_port


class MailServer:
    """It gives `refusals` first. While `released` is clear, it holds a mail and does not answer."""

    def __init__(self, **options):
        self.port, self.options = free_port(), options
        self.url = f"smtp://127.0.0.1:{self.port}"
        self.mails, self.refusals, self.released = [], [], threading.Event()
        self.keeps_what_it_holds, self.held = False, 0
        self.released.set()

    def start(self):
        self.controller = Controller(
            self, "127.0.0.1", self.port, server_hostname="localhost", **self.options
        )
        self.controller.start()

    def stop(self):
        self.controller.stop()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def to(self, address):
        return [mail for mail in self.mails if mail["To"] == address]

    async def handle_DATA(self, server, session, envelope):
        if self.refusals:
            return self.refusals.pop(0)
        mail = message_from_bytes(envelope.content, policy=policy.default)
        assert envelope.rcpt_tos == [mail["To"]]
        if self.released.is_set() or self.keeps_what_it_holds:
            self.mails.append(mail)
        self.held += not self.released.is_set()
        while not self.released.is_set():
            await asyncio.sleep(0.02)
        return "250 OK"


class WebhookReceiver(ThreadingHTTPServer):
    """It answers with `statuses` first, then with 200."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}/hooks/s3cret"
        self.bodies, self.statuses = [], []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(self.server.statuses.pop(0) if self.server.statuses else 200)
        self.send_header("Location", self.server.url)
        self.end_headers()

    def log_message(self, *_):
        pass
