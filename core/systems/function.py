"""Finding a user's function by its name, and naming one."""

import asyncio
import importlib
import sys
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

from .. import quick_exit
from ..errors import InputError


def function_name(function: object) -> str:
    name = getattr(function, "__qualname__", type(function).__name__)
    return f"{getattr(function, '__module__', '')}:{name}"


def import_function(name: str) -> Callable[..., Any]:
    """`module:function`, found from the current folder. Pages never call this."""
    function: Callable[..., Any] = import_named(name)
    if not callable(function):
        raise InputError(f"{name} is not a function. Name one that takes the input.")
    return function


def import_named(name: str) -> Any:
    """Whatever `module:name` stands for. The name may lead on with dots, as in `agent.ask`."""
    module, _, attribute = name.rpartition(":")
    if not module or not attribute:
        raise InputError(f'"{name}" does not name a function. Write it as module:function.')
    folder = Path.cwd()
    if module.endswith(".py"):
        folder, module = Path(module).absolute().parent, Path(module).stem
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    quick_exit.note_user_code()
    try:
        return reduce(getattr, attribute.split("."), importlib.import_module(module))
    except (Exception, SystemExit, asyncio.CancelledError) as error:
        raise InputError(
            f"Cannot load {name}: {type(error).__name__}: {error}. "
            "Check the name, and run the command in the folder that holds the module."
        ) from error
