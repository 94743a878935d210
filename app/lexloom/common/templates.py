"""The Jinja environment, which escapes every value. `web.rendering` adds the filters that pages use."""

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from lexloom.common.assets import TEMPLATE_DIRECTORY

templates = Environment(
    loader=FileSystemLoader(TEMPLATE_DIRECTORY),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
