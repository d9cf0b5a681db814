"""Modules that a library imports at once, but seldom uses."""

import sys
from functools import partial
from importlib.util import find_spec, module_from_spec


def defer(name: str, *functions: str) -> None:
    """Let `import name` succeed at no cost. Its body runs when it is first asked for a name.

    importlib's LazyLoader won't do, as an `import` statement is enough to make that one load.
    `functions` can be imported from it by name, too: for them, it loads at the first call.
    """
    if name in sys.modules or not (spec := find_spec(name)) or not (loader := spec.loader):
        return

    def finish_loading(attribute: str) -> object:
        if attribute.startswith("__") and attribute not in ("__all__", "__version__"):
            raise AttributeError(attribute)
        for stand_in in ("__getattr__", *functions):
            del vars(module)[stand_in]
        loader.exec_module(module)
        return getattr(module, attribute)

    def call(function: str, *arguments: object, **options: object) -> object:
        if "__getattr__" in vars(module):
            finish_loading(function)
        return getattr(module, function)(*arguments, **options)

    module = sys.modules[name] = module_from_spec(spec)
    vars(module).update(
        {each: partial(call, each) for each in functions}, __getattr__=finish_loading
    )
    if spec.parent and spec.parent != name:
        setattr(sys.modules[spec.parent], name.rpartition(".")[2], module)
