"""Endpoints for organisations, their teams and API tokens."""
