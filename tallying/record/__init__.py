"""The published record of a count. It needs no Django, so that anyone can check one offline."""

from tallying.record.file import RecordError, commitment_to, is_weighted, read_record, trackers_in, write_record

__all__ = ["RecordError", "commitment_to", "is_weighted", "read_record", "trackers_in", "write_record"]
