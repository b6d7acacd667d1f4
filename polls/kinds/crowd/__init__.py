"""Crowd jobs: workers of unknown reliability rank a few items at a time."""

from polls.kinds.crowd.kind import Crowd

KIND = Crowd()
