"""A Keystone that only hands out tokens, in front of the real Neutron, which runs without one."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextlib.contextmanager
def serving(answer):
    """Serves `answer(path, body)`, which gives a status and a JSON document, on a loopback port."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, document = answer(self.path, self.rfile.read(int(self.headers.get("Content-Length", 0))))
            self.send_response(status)
            self.send_header("X-Subject-Token", "s3cret-token")
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(document).encode())

        do_POST = do_GET

        def log_message(self, *_arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextlib.contextmanager
def keystone(neutron_url, password):
    """Each user has the one role that is their name."""

    def answer(_path, body):
        user = json.loads(body)["auth"]["identity"]["password"]["user"]
        if user["password"] != password:
            return 401, {"error": {"message": f"{user['password']} is wrong"}}
        catalog = [{"type": "network", "endpoints": [{"interface": "public", "url": neutron_url}]}]
        token = {"expires_at": "2999-01-01T00:00:00Z", "roles": [{"id": "r", "name": user["name"]}], "catalog": catalog}
        return 201, {"token": {**token, "methods": ["password"], "user": {"id": "u"}, "project": {"id": "p"}}}

    with serving(answer) as url:
        yield f"{url}/v3"
