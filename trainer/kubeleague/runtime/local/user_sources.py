"""Finds the source of the user's modules: those that a manifest names, and those they import."""

import ast
import hashlib
import importlib.util
import json
import site
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

from kubeleague.spec.sections.scripts import PYTHON, module_of
from kubeleague.spec.wire.code import Code, ModuleSource

_INSTALLED = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())


class UserSources:
    """Reads and hashes the user's modules without importing them. Use it inside the `workspace`."""

    def __init__(self, code: Code) -> None:
        self._code = code
        self._sources: dict[str, ModuleSource] = {}
        self._digests: dict[frozenset[str], str | None] = {}

    @property
    def frozen_code(self) -> Code:
        """A `Code` that imports each module found so far from the text that was read then."""
        return self._code.model_copy(update={"sources": self._sources})

    def digest(self, references: frozenset[str]) -> str | None:
        """Hashes the user's code behind `references`, if any, ignoring comments and layout."""
        if references not in self._digests:
            files = self._code.data, self._code.binary_data
            parts = [self._modules(references), *files]
            text = json.dumps(parts, sort_keys=True).encode()
            self._digests[references] = hashlib.sha256(text).hexdigest()[:8] if any(parts) else None
        return self._digests[references]

    def _modules(self, references: Iterable[str]) -> dict[str, str]:
        named = {module: name for name in references if (module := module_of(name))}
        # A package that `python:` names is the user's, even if it is installed.
        packages = {m.partition(".")[0] for m, name in named.items() if name.startswith(PYTHON)}
        sources, waiting, visited = dict[str, str](), [*named], set[str]()
        while waiting:
            if (name := waiting.pop()) in visited:
                continue
            visited.add(name)
            top, parent = name.partition(".")[0], name.rpartition(".")[0]
            spec = None if top == "kubeleague" else _find(name)
            waiting += [parent] if parent else []
            if not (spec and spec.has_location and spec.origin):
                continue
            path = Path(spec.origin)
            if top not in packages and any(map(path.is_relative_to, _INSTALLED)):
                continue
            with suppress(OSError):  # The module is in a zip file.
                sources[name], imports = self._read(name, path, spec.parent or "")
                waiting += imports
        return sources

    def _read(self, name: str, path: Path, package: str) -> tuple[str, list[str]]:
        """Returns the module's source without comments or layout, and the names it may import."""
        data = path.read_bytes()
        try:
            tree = ast.parse(text := importlib.util.decode_source(data))
        except (SyntaxError, ValueError):  # It is compiled, or importing it will show the error.
            return hashlib.sha256(data).hexdigest(), []
        if path.name not in self._code.data or path.parent != Path.cwd():
            self._sources[name] = ModuleSource(path=str(path), text=text)
        return ast.unparse(tree), [*_imports(tree, package)]


def _find(name: str) -> ModuleSpec | None:
    """Finds a module without importing its parent packages, as `find_spec` would."""
    parent = name.rpartition(".")[0]
    try:
        if not parent:
            return importlib.util.find_spec(name)
        above = _find(parent)
        folders = above and above.submodule_search_locations
        # Only the last part is given, as a namespace package would seek its parent in sys.modules.
        spec = PathFinder.find_spec(name.rpartition(".")[2], [*folders]) if folders else None
    except (ImportError, ValueError):
        return None
    if spec:
        spec.name = name
    return spec


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    """All imported names, also in functions. In `from a import b`, `b` may be a module too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):
                base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{base}.{alias.name}" for alias in node.names)
