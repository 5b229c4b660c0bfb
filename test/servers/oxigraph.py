"""Serves an in-memory pyoxigraph store on loopback, at the paths of Oxigraph's own server: oxigraph.py PORT

Parsing, evaluation and serialisation are native. Python only moves the bytes.
"""
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from pyoxigraph import QueryResultsFormat, QueryTriples, RdfFormat, Store, __version__


class Body:
    """A request's body as a file that ends where the body does."""

    def __init__(self, stream, length):
        self.stream, self.left = stream, length

    def read(self, size=-1):
        data = self.stream.read(self.left if size < 0 else min(size, self.left))
        self.left -= len(data)
        return data


def negotiate(accept, formats, default):
    """The most wanted format of an Accept header that `formats` knows."""
    offers = []
    for offer in accept.split(","):
        media_type, *parameters = (part.strip() for part in offer.split(";"))
        weight = next((float(p[2:]) for p in parameters if p.startswith("q=")), 1)
        found = default if media_type == "*/*" else formats.from_media_type(media_type)
        if found is not None and weight > 0:
            offers.append((weight, found))
    return max(offers, key=lambda offer: offer[0])[1] if offers else default


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def version_string(self):
        return f"Oxigraph/{__version__}"

    def log_message(self, *_):
        pass

    def parameters(self, body, name):
        parameters = parse_qs(urlsplit(self.path).query)
        text = body.read().decode()
        is_direct = self.headers.get_content_type() == f"application/sparql-{name}"
        parameters.update({name: [text]} if is_direct else parse_qs(text))
        return parameters

    def query(self, body):
        parameters = self.parameters(body, "query")
        if "default-graph-uri" in parameters or "named-graph-uri" in parameters:
            raise ValueError("Name the graphs in the query")
        result = self.server.store.query(parameters["query"][0])
        accept = self.headers.get("Accept", "*/*")
        if isinstance(result, QueryTriples):
            chosen = negotiate(accept, RdfFormat, RdfFormat.N_TRIPLES)
        else:
            chosen = negotiate(accept, QueryResultsFormat, QueryResultsFormat.JSON)
        return 200, chosen.media_type, result.serialize(format=chosen)

    def update(self, body):
        self.server.store.update(self.parameters(body, "update")["update"][0])
        return 200, "text/plain", b""

    def replace(self, body):
        # A cleared store keeps its deleted quads, and is slower for them.
        self.server.store = Store()
        self.server.store.bulk_load(body, RdfFormat.from_media_type(self.headers.get_content_type()))
        return 200, "text/plain", b""

    def answer(self):
        routes = {
            ("GET", "/query"): self.query,
            ("POST", "/query"): self.query,
            ("POST", "/update"): self.update,
            ("PUT", "/store"): self.replace,
        }
        route = routes.get((self.command, urlsplit(self.path).path))
        body = Body(self.rfile, int(self.headers.get("Content-Length", 0)))
        try:
            status, media_type, content = route(body) if route else (404, "text/plain", b"No such route")
        except Exception as error:
            status = 400 if isinstance(error, (SyntaxError, ValueError, KeyError)) else 500
            media_type, content = "text/plain", str(error).encode()
        while body.read(1 << 20):
            pass
        self.send_response(status)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = answer


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, port):
        super().__init__(("127.0.0.1", port), Handler)
        self.store = Store()


Server(int(sys.argv[1])).serve_forever()
