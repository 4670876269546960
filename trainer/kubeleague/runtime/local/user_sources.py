"""Finds the source of the modules that a manifest names, and of the user's own that they import."""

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
    """Call its methods inside the code's `workspace`. They import nothing."""

    def __init__(self, code: Code) -> None:
        self._code = code
        self._sources: dict[str, ModuleSource] = {}
        self._digests: dict[frozenset[str], str | None] = {}

    @property
    def frozen_code(self) -> Code:
        """It imports every module that was found as it was then."""
        return self._code.model_copy(update={"sources": self._sources})

    def digest(self, references: frozenset[str]) -> str | None:
        """None if they lead to no code of the user's. Comments and layout do not count."""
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
            with suppress(OSError):  # It is in a zip file.
                sources[name], imports = self._read(name, path, spec.parent or "")
                waiting += imports
        return sources

    def _read(self, name: str, path: Path, package: str) -> tuple[str, list[str]]:
        """What the module does, and what it may import."""
        data = path.read_bytes()
        try:
            tree = ast.parse(text := importlib.util.decode_source(data))
        except (SyntaxError, ValueError):  # It is compiled, or its import will name the mistake.
            return hashlib.sha256(data).hexdigest(), []
        if path.name not in self._code.data or path.parent != Path.cwd():
            self._sources[name] = ModuleSource(path=str(path), text=text)
        return ast.unparse(tree), [*_imports(tree, package)]


def _find(name: str) -> ModuleSpec | None:
    """`find_spec` of a dotted name would import the packages above it."""
    parent = name.rpartition(".")[0]
    try:
        if not parent:
            return importlib.util.find_spec(name)
        above = _find(parent)
        folders = above and above.submodule_search_locations
        # By its last part, since a namespace package would look its parent up in `sys.modules`.
        spec = PathFinder.find_spec(name.rpartition(".")[2], [*folders]) if folders else None
    except (ImportError, ValueError):
        return None
    if spec:
        spec.name = name
    return spec


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    """Those inside functions too. Of `from a import b`, either may be a module."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):
                base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{base}.{alias.name}" for alias in node.names)
