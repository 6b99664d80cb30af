"""Showing results: tables, PSIPRED's formats and HTML pages."""
