"""reactpy's core, without its web half.

The package's `__init__` loads an HTTP client and server glue (80 ms, 8 MB) and logs to stdout.
It is put off until someone asks the package itself for a name, and so is what deals with HTML.
"""

from openprogram.deferred import defer

defer("reactpy")
defer("reactpy.core.vdom", "vdom", "validate_vdom_json")
defer("lxml.html", "fromstring", "tostring")

import reactpy.core.layout as layout  # noqa: E402
from reactpy.core._life_cycle_hook import LifeCycleHook, current_hook  # noqa: E402
from reactpy.core.component import component  # noqa: E402
from reactpy.core.hooks import (  # noqa: E402
    create_context,
    use_callback,
    use_context,
    use_memo,
    use_reducer,
    use_ref,
    use_state,
)

__all__ = [
    "LifeCycleHook",
    "component",
    "create_context",
    "current_hook",
    "layout",
    "use_callback",
    "use_context",
    "use_memo",
    "use_reducer",
    "use_ref",
    "use_state",
]
