"""One JSON object a line, without credentials."""

import json
import logging
from datetime import UTC, datetime


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        message = record.getMessage()
        if path := getattr(getattr(record, "request", None), "path", None):
            # Personal links carry a credential in their path, so the route's pattern stands for it.
            route = getattr(record.request.resolver_match, "route", "")  # type: ignore[attr-defined]
            message = message.replace(path.encode("unicode_escape").decode(), f"/{route}")
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "source": record.name,
            "message": message,
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line)
