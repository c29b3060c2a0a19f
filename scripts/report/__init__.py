"""Turns a sweep's folder into figures, a web page and a Markdown page. See docs/report.md."""
