"""The exports of newspaper archives."""
