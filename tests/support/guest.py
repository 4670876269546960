"""A served policy that follows docs/serving.md, and uses nothing of KubeLeague."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def first_legal(request):
    return {"action": request["mask"].index(True), "state": (request["state"] or 0) + 1}


@contextmanager
def guest(answer=first_legal, token=None):
    """Gives its URL. `answer` takes one request, and gives its result or else a status."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            results = [answer(request) for request in body["requests"]]
            status = next((result for result in results if isinstance(result, int)), 200)
            if token and self.headers["Authorization"] != f"Bearer {token}":
                status = 401
            self.send_response(status if self.path == "/act" else 404)
            self.end_headers()
            self.wfile.write(json.dumps({"results": results} if status == 200 else {}).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None  # A caller that has given up.
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
