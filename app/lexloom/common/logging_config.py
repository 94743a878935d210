"""Logging configuration of the server and its worker. Records go to standard error."""

import logging


def configure_logging() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("lexloom").setLevel(logging.INFO)
