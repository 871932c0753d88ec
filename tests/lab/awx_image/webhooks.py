"""Keeps the body of each notification as a line of /tmp/webhooks."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer


class Keeper(BaseHTTPRequestHandler):
    def do_POST(self):
        with open("/tmp/webhooks", "a") as kept:
            print(json.dumps(self.rfile.read(int(self.headers["Content-Length"])).decode()), file=kept)
        self.send_response(200)
        self.end_headers()


HTTPServer(("127.0.0.1", 8099), Keeper).serve_forever()
