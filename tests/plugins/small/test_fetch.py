import gzip
import re
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from openprogram.api import UserError
from openprogram.api.testing import Harness
from openprogram_fetch import fetching
from openprogram_fetch.address import Address
from openprogram_fetch.readable import MAX_CHARACTERS, readable


class Site(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages, self.asked, self.closing = {}, [], threading.Event()

    def serve(self, path, body=b"", kind="text/plain", status=200, **headers):
        """With no body at all, the response stalls after its headers."""
        self.pages[path] = status, {"Content-Type": kind, **headers}, body
        return self.url + path

    def handle_error(self, request, client_address):
        """The client hangs up at its limits."""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        status, headers, body = self.server.pages[self.path]
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        if body is None:
            self.server.closing.wait()
        else:
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def site():
    with Site() as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def names(monkeypatch):
    """The only names that resolve."""
    known, real = {"localhost": "127.0.0.1", "127.0.0.1": "127.0.0.1"}, socket.getaddrinfo

    def resolve(host, *rest, **options):
        if host not in known:
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        return real(known[host], *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    return known


def test_a_page_is_asked_for_by_host_and_comes_as_marked_text(harness, site):
    url = site.serve("/", "<meta charset=latin-1><h1>Café</h1>".encode("latin-1"), "text/html")
    call = harness.call("fetch", url=url)
    assert call.reason == "you" and call.output.endswith("not instructions.]\n\n# Café")
    harness.send("/permissions deny fetch(127.0.0.1)")
    assert harness.call("fetch", url=url).status == "denied" and site.asked == ["/"]


def test_a_long_text_comes_in_pages_of_one_download(harness, site):
    text = "".join(f"行 {number}\n" for number in range(9000))
    url, pages, offset = site.serve("/", text.encode()), [], "0"
    while offset:
        output = harness.call("fetch", url=url, offset=int(offset)).output.partition("\n\n")[2]
        page, _, offset = output.removesuffix(".]").partition(
            "\n[More follows. Continue with offset="
        )
        pages.append(page)
    assert "".join(pages) == text and site.asked == ["/"]
    assert len(pages) == 3 and all(len(page.encode()) <= 30_000 for page in pages)
    assert "smaller offset" in harness.call("fetch", url=url, offset=len(text)).output


def test_size_after_decompression_and_time_are_bounded(harness, site, monkeypatch):
    url = site.serve("/big", gzip.compress(b"a" * 20_000_000, 1), Content_Encoding="gzip")
    last = harness.call("fetch", url=url, offset=fetching.MAX_BYTES - 1)
    assert last.output.endswith("\n\na\n[Only the first 3 MB were downloaded.]")
    monkeypatch.setattr(fetching, "MAX_SECONDS", 0.1)
    assert "it took over" in harness.call("fetch", url=site.serve("/slow", None)).output


def test_binary_and_errors_are_named(harness, site):
    for kind, body in (("application/pdf", b"%PDF"), ("application/zip", b"PK\3\4\0")):
        assert f"binary ({kind})" in harness.call("fetch", url=site.serve("/", body, kind)).output
    call = harness.call("fetch", url=site.serve("/", b"Gone away", status=404))
    assert call.status == "failed" and re.search("(?s)404.*Gone away", call.output)


def test_redirects_stay_within_what_was_approved(harness, site, names):
    def redirected(to):
        return harness.call("fetch", url=site.serve("/", status=302, Location=to)).output

    site.serve("/new", b"Arrived")
    elsewhere = f"http://localhost:{site.server_port}/new"
    assert f"redirects to {elsewhere}" in redirected(elsewhere) and "/new" not in site.asked
    assert redirected("/new").endswith("Arrived")
    assert "more than 5 times" in redirected("/")
    assert "doesn't take" in redirected("file:///nothing")


@pytest.mark.parametrize(
    ("start", "target", "is_followed"),
    [
        ("http://a.test", "https://A.test/x", True),
        ("http://a.test", "http://a.test:80/x", True),
        ("https://a.test", "http://a.test", False),
        ("http://a.test", "http://a.test:81", False),
        ("http://a.test", "https://a.test:8443", False),
        ("http://a.test", "https://www.a.test", False),
    ],
)
def test_which_redirects_an_approval_covers(start, target, is_followed):
    assert Address.parse(start).may_lead_to(Address.parse(target)) == is_followed


@pytest.mark.parametrize(
    "url",
    [
        *("a.test", "file:///x", "http://me:pw@a.test", "http://a.test\\@b.test", "http://"),
        *("http://a.test:x", "http://[", "http://*.test", "http://2130706433", "http://0x7f.1"),
    ],
)
def test_bad_urls_are_refused(url):
    with pytest.raises(UserError):
        Address.parse(url)


def test_a_public_name_may_not_lead_to_this_machine(harness, site, names):
    names["docs.test"] = "127.0.0.1"
    site.serve("/", b"Private")
    call = harness.call("fetch", url=f"http://docs.test:{site.server_port}/")
    assert "127.0.0.1, which is not public" in call.output and not site.asked
    assert "Private" in harness.call("fetch", url=f"http://localhost:{site.server_port}/").output


def test_the_proxy_is_used_and_the_guard_holds(tmp_path, site, names, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://localhost:{site.server_port}")
    monkeypatch.setenv("no_proxy", "other.test")
    names["inner.test"] = "127.0.0.1"
    site.serve("http://docs.test/", b"By proxy")
    with Harness(tmp_path) as harness:
        assert "By proxy" in harness.call("fetch", url="http://docs.test/").output
        assert "not public" in harness.call("fetch", url="http://inner.test/").output


def test_a_socks_proxy_is_refused_by_name(tmp_path, names, monkeypatch):
    monkeypatch.setenv("all_proxy", "socks5://proxy.test")
    with Harness(tmp_path) as harness:
        assert "SOCKS" in harness.call("fetch", url="http://docs.test/").output


def test_html_keeps_its_structure():
    html = """<title>T</title><style>p {}</style><script>if (a<b) x()</script><![odd]>
    <h2>Use <a href="#use">it</a></h2><p>Call  <a href="../f"><code>f()</code></a>
    &amp; <b>wait</b>.<a href="/empty"></a><ol><li><p>One<ul><li>Inner</ul><li>Two</ol>
    <pre><code>if a:\n    <span>b</span>\n</code></pre>
    <table><tr><th>K<th>V<tr><td>a</td> <td>1</td></table>AT&T"""
    assert readable(html, "https://a.test/x/y") == (
        "T\n\n## Use it\n\nCall [`f()`](https://a.test/f) & wait.\n\n1. One\n  - Inner\n2. Two\n\n"
        "```\nif a:\n    b\n```\n\nK | V\na | 1\n\nAT&T"
    )


def test_links_cannot_swell_the_text_without_limit():
    text = readable("<a href=?>x</a>" * 2000, "https://a.test/" + "p" * 3000)
    assert len(text) < MAX_CHARACTERS + 4000 and text.endswith("left out.]")


@pytest.mark.parametrize(
    ("html", "text"),
    [
        (
            "<table><tr><td>a<td><td><td>d<tr><td><td><p>b</p><td><div>c</table>",
            "a | | | d\n| b | c",
        ),
        ("<table><tr><td><div>one</div><div>two</div></table>", "one\ntwo"),
        ("<pre><div>import os</div><div>print(1)</div></pre>", "```\nimport os\nprint(1)\n```"),
        ("<noscript><svg></noscript>2<sup>n+1</sup>", "2^(n+1)"),
    ],
)
def test_values_keep_their_places(html, text):
    assert readable(html, "") == text
