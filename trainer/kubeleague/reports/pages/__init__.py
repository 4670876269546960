"""Templates for self-contained HTML pages, which load nothing and escape all their values."""

from typing import Any

import jinja2

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__name__, "."), autoescape=True, undefined=jinja2.StrictUndefined
)


def render_page(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)
