"""Turns a sweep's folder into figures and a Markdown page. docs/report.md describes both."""
