"""A loopback server that answers searches in the form of the MediaWiki Action API."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

# Model-written stand-ins, not Wikipedia's text.
ARTICLES = {
    "Tide": "Tides are the rise and fall of the sea, caused by the gravity of the Moon.",
    "Moon": "The Moon orbits the Earth about once a month.",
    "Black hole": "A black hole is a region whose gravity lets no light escape.",
}


class WikipediaServer:
    """Use in a `with` block. `requests` holds (parameters, headers) of every request."""

    def __init__(self, articles=ARTICLES):
        self.articles = articles
        self.requests = []
        self._faults = []

    def fail(self, status, body="", headers=None):
        """Queue a reply to give in place of the next result."""
        self._faults.append((status, body, headers or {}))

    def __enter__(self):
        owner = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                asked = dict(parse_qsl(urlsplit(self.path).query))
                owner.requests.append((asked, self.headers))
                status, body, headers = (
                    owner._faults.pop(0) if owner._faults else (200, owner._answer(asked), {})
                )
                data = (body if isinstance(body, str) else json.dumps(body)).encode()
                self.send_response(status)
                for name, value in {"Content-Length": len(data), **headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(data)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/w/api.php"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, asked):
        form = {"action": "query", "format": "json", "formatversion": "2", "generator": "search"}
        terms = asked.get("gsrsearch", "")
        if not form.items() <= asked.items() or not 0 < len(terms) <= 300:
            return {"error": {"code": "badvalue", "info": "The request is not a valid search."}}
        words, rule = terms.replace(" OR ", " ").split(), any if " OR " in terms else all
        hits = [
            title
            for title, text in self.articles.items()
            if rule(re.search(rf"(?i)\b{re.escape(word)}", f"{title} {text}") for word in words)
        ][: int(asked.get("gsrlimit", 10))]
        pages = []
        for index, title in enumerate(hits, 1):
            page = {"pageid": 100 - index, "ns": 0, "title": title, "index": index}
            if "exintro" in asked or index == 1:
                text = self.articles[title][: int(asked.get("exchars", 1200))]
                page["extract"] = text if "explaintext" in asked else f"<p>{text}</p>"
            if asked.get("inprop") == "url":
                page["fullurl"] = self.url.replace("w/api.php", f"wiki/{title.replace(' ', '_')}")
            pages.insert(0, page)  # by page id, not by rank
        return {"batchcomplete": True, **({"query": {"pages": pages}} if pages else {})}
