"""Thin routes: pages, htmx fragments and the JSON API."""
