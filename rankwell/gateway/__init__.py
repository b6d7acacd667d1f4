"""Does the waiting for clients, so that Django's few threads never do.

Under granian's own WSGI a thread waits for as long as its client does, and four phones that lose their signal while
sending a ballot stop all voting. Django's ASGI handler starts a thread for each request and holds exports in memory.
"""

import asyncio
import io
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from django.core.handlers.wsgi import WSGIHandler

from rankwell.gateway.bodies import BrokenOff, IncomingBody, Receive, Reply, Send

# More than one, so that an export does not hold up voters. Many more make the slowest answers take seconds.
THREADS = 4
# A body up to this size arrives whole before Django sees the request. A larger one is read only if Django accepts
# its sender, and so has to be waited for, in threads that voters do not need.
SMALL_BODY_BYTES = 256 << 10


class Gateway:
    def __init__(self, django: WSGIHandler) -> None:
        self.django = django
        self.threads, self.upload_threads = ThreadPoolExecutor(THREADS), ThreadPoolExecutor(THREADS)

    async def __call__(self, scope: dict[str, Any], receive: Receive, send: Send) -> None:
        environ, body = _environ(scope), IncomingBody(receive)
        length = int(environ.get("CONTENT_LENGTH", "0").partition(",")[0])
        if length > SMALL_BODY_BYTES or "HTTP_TRANSFER_ENCODING" in environ:
            threads, environ["wsgi.input"] = self.upload_threads, io.BufferedReader(body)
        else:
            try:
                threads, environ["wsgi.input"] = self.threads, io.BytesIO(await body.whole() if length else b"")
            except BrokenOff:
                await send({"type": "http.response.start", "status": 408, "headers": []})
                return await send({"type": "http.response.body"})
        reply = Reply()
        writing = asyncio.get_running_loop().run_in_executor(threads, self._answer, environ, reply)
        return await reply.forward(writing, send)

    def _answer(self, environ: dict[str, Any], reply: Reply) -> None:
        response = self.django(environ, reply.start)  # type: ignore[arg-type]
        try:
            reply.write(response)
        finally:
            response.close()


def _environ(scope: dict[str, Any]) -> dict[str, Any]:
    environ = {
        "REQUEST_METHOD": scope["method"],
        "PATH_INFO": scope["path"].encode().decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": scope["server"][0],
        "SERVER_PORT": str(scope["server"][1]),
        "REMOTE_ADDR": scope["client"][0],
        "wsgi.url_scheme": scope["scheme"],
        "wsgi.errors": sys.stderr,
        "wsgi.input_terminated": True,
    }
    for name, value in scope["headers"]:
        # X_Forwarded_For would get past a proxy, and then be taken for its X-Forwarded-For.
        if b"_" not in name:
            key = name.decode().upper().replace("-", "_")
            key = key if key in ("CONTENT_LENGTH", "CONTENT_TYPE") else f"HTTP_{key}"
            earlier = environ[key] + ("; " if key == "HTTP_COOKIE" else ",") if key in environ else ""
            environ[key] = earlier + value.decode("latin-1")
    return environ
