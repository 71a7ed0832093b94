"""A webhook and an SMTP server on the test host's loopback. Each message becomes a line of /tmp/received."""

import email
import email.policy
import json
import socketserver
import threading
import time
from http.server import BaseHTTPRequestHandler


def record(to, title, body):
    with open("/tmp/received", "a") as log:
        log.write(json.dumps({"to": to, "title": title, "body": body}) + "\n")


class Webhook(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        record(self.path.split("/")[1], sent["title"], sent["message"])
        if "(slow)" in sent["title"]:
            time.sleep(5)
        self.send_response(200)
        self.end_headers()


class Smtp(socketserver.StreamRequestHandler):
    def handle(self):
        recipients = []
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"RCPT"):
                recipients.append(line.decode().partition("<")[2].partition(">")[0])
            elif line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                data = b"".join(iter(self.rfile.readline, b".\r\n"))
                mail = email.message_from_bytes(data, policy=email.policy.default)
                for recipient in recipients:
                    record(recipient, str(mail["Subject"]), mail.get_body(["plain"]).get_content())
            self.wfile.write(b"250 ok\r\n")


if __name__ == "__main__":
    socketserver.TCPServer.allow_reuse_address = True
    threading.Thread(target=socketserver.TCPServer(("127.0.0.1", 2525), Smtp).serve_forever).start()
    socketserver.TCPServer(("127.0.0.1", 8025), Webhook).serve_forever()
