"""Multilingual encoder features for the link classifier. Requires the optional extra `encoder`."""
