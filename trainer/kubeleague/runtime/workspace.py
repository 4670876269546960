"""The working folder and import path in which the user's code runs."""

import base64
import contextlib
import importlib.util
import sys
import tempfile
from collections.abc import Iterator, Mapping
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType

from kubeleague.spec.wire.addresses import ClusterAddress
from kubeleague.spec.wire.code import Code, ModuleSource


class _PinnedSourceLoader(SourceFileLoader):
    """Loads a module from source text that was read earlier, whatever its file now holds."""

    def __init__(self, name: str, source: ModuleSource) -> None:
        super().__init__(name, source.path)
        self._text = source.text

    def get_code(self, fullname: str) -> CodeType:
        return compile(self._text, self.path, "exec", dont_inherit=True)


class _PinnedSourceFinder(MetaPathFinder):
    """An import hook that finds the modules in `sources`, and loads them with
    `_PinnedSourceLoader`."""

    def __init__(self, sources: Mapping[str, ModuleSource]) -> None:
        self._sources = sources

    def find_spec(self, fullname: str, *_: object, **__: object) -> ModuleSpec | None:
        if (source := self._sources.get(fullname)) is None:
            return None
        loader = _PinnedSourceLoader(fullname, source)
        return importlib.util.spec_from_file_location(fullname, source.path, loader=loader)


@contextlib.contextmanager
def workspace(code: Code, inside: str | None = None) -> Iterator[None]:
    """Changes to a scratch folder, in which the user's files can be read by their relative paths.

    Games write to the working folder. In the user's own folder they would leave files behind and
    overwrite each other's, and a pod's working folder is read-only.
    """
    with tempfile.TemporaryDirectory("", "kubeleague-", inside, ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        for file, text in code.data.items():
            (scratch / file).write_text(text, encoding="utf-8")
        for file, encoded in code.binary_data.items():
            (scratch / file).write_bytes(base64.b64decode(encoded))
        for folder in code.folders:
            for entry in Path(folder).iterdir():
                with contextlib.suppress(FileExistsError):
                    (scratch / entry.name).symlink_to(entry)
        path_before, modules_before = sys.path[:], set(sys.modules)
        folders = [name, *code.folders]
        inline = [name] if code.data or code.binary_data else []
        # The starting program's order holds, or an installed package could hide the user's module.
        sys.path[:] = dict.fromkeys([*inline, *code.folders, *code.import_path, *sys.path])
        sys.meta_path.insert(0, finder := _PinnedSourceFinder(code.sources))
        try:
            with contextlib.chdir(scratch):
                yield
        finally:
            sys.path[:] = path_before
            sys.meta_path.remove(finder)
            # The next manifest may have another module of the same name beside it.
            for module in sys.modules.keys() - modules_before:
                if not module.startswith("kubeleague.") and _is_loaded_from(module, folders):
                    del sys.modules[module]


def locate(address: str, folders: list[str]) -> str:
    """Resolves a relative path against the manifest's folder. Other addresses stay as they are."""
    if "://" in address or ClusterAddress.parse(address):
        return address
    # The working folder has the ConfigMap's files, but `..` from there means nothing to a user.
    paths = [Path(folder, address) for folder in ("", *folders)]
    return next((str(path.resolve()) for path in paths if path.exists()), str(paths[bool(folders)]))


def _is_loaded_from(module: str, folders: list[str]) -> bool:
    file = getattr(sys.modules[module], "__dict__", {}).get("__file__")
    relative = Path(*module.split("."))
    forms = (relative.with_suffix(".py"), relative / "__init__.py")
    return any(file == str(folder / form) for folder in folders for form in forms)
