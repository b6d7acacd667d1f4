"""Pages and documents that many read at once, rendered once and kept in this process's memory."""

from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import Future
from threading import Lock

from django.http import HttpRequest, HttpResponse
from django.middleware.gzip import re_accepts_gzip
from django.utils.text import compress_string

# The gateway asks once for a whole audience, with no cookie but this one and the language's.
VOTED_COOKIE = "voted"
# The key of `META` by which a view tells the gateway that a reader's receipt would not have changed the answer.
SAME_FOR_ALL = "rankwell.same_for_all"
# Starts the version of a page that shows nothing personal. Whoever follows such a page is asked for without a session.
PUBLIC_VERSION = '"public-'


class Renderings:
    """A key must change whenever its page would. Those read longest ago make room for new ones."""

    def __init__(self, most_bytes: int) -> None:
        self.most_bytes, self.kept_bytes = most_bytes, 0
        self.kept: OrderedDict[str, bytes] = OrderedDict()
        self.under_way: dict[str, Future[bytes]] = {}
        self.lock = Lock()

    def get(self, key: str, render: Callable[[], bytes]) -> bytes:
        """Whoever asks during a rendering waits for it. If it fails they all do, and the next reader tries again."""
        with self.lock:
            if key in self.kept:
                self.kept.move_to_end(key)
                return self.kept[key]
            is_first = key not in self.under_way
            rendering = self.under_way.setdefault(key, Future())
        if is_first:
            try:
                page = render()
                self._keep(key, page)
                rendering.set_result(page)
            except BaseException as error:
                rendering.set_exception(error)
                raise
            finally:
                with self.lock:
                    del self.under_way[key]
        return rendering.result()

    def _keep(self, key: str, page: bytes) -> None:
        if len(page) > self.most_bytes:
            return
        with self.lock:
            self.kept[key] = page
            self.kept_bytes += len(page)
            while self.kept_bytes > self.most_bytes:
                self.kept_bytes -= len(self.kept.popitem(last=False)[1])


KEPT = Renderings(most_bytes=32 << 20)


def kept_response(
    request: HttpRequest, key: str, render: Callable[[], bytes], content_type: str | None = None, *, pack: bool = True
) -> HttpResponse:
    """Kept compressed too, as compressing costs more than all the rest. Without `pack`, middleware can yet amend it."""
    content = KEPT.get(key, render)
    if not (pack and re_accepts_gzip.search(request.META.get("HTTP_ACCEPT_ENCODING", ""))):
        return HttpResponse(content, content_type)
    packed = KEPT.get(f"{key} gzip", lambda: compress_string(content))
    return HttpResponse(packed, content_type, headers={"Content-Encoding": "gzip", "Vary": "Accept-Encoding"})
