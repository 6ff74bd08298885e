"""Executes one notebook with papermill, in a kernel of this interpreter."""

import logging
import os
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any

import nbformat
import papermill
from jupyter_client import AsyncKernelClient, AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from papermill.clientwrap import PapermillNotebookClient
from papermill.engines import Engine, papermill_engines

TIME_LIMIT = 3600
START_LIMIT = 120
LONGEST_SOCKET_PATH = 100  # In bytes. macOS allows 103 and Linux 107, and each socket adds a suffix.
# Where IPython has the working folder: after the standard library, and before installed packages.
ADD_TO_PATH = "import sys; sys.path.insert(sys.path.index('') if '' in sys.path else 0, {folder!r}); del sys"
_QUIET = logging.Logger(__name__, logging.CRITICAL)  # the client would log each failure as well as raise it


class NotebookFailed(Exception):
    """A cell or a widget's callback raised, the notebook exited early, the kernel died, or the time ran out."""


def execute(
    path: Path,
    output: Path,
    parameters: Mapping[str, Any] | None = None,
    *,
    cwd: Path,
    timeout: float = TIME_LIMIT,
    environment: Mapping[str, str] | None = None,
    stop: Event | None = None,
) -> NotebookNode:
    """Run the notebook from `cwd` and save it as `output`, as far as it got. Setting `stop` ends it early.

    It can import the modules that lie beside it, as in Jupyter, and those in `cwd`.
    """
    deadline = time.monotonic() + timeout
    variables = {**os.environ, "JPY_SESSION_NAME": str(path.absolute()), **(environment or {})}
    first_line = ADD_TO_PATH.format(folder=str(path.absolute().parent))

    def is_over() -> bool:
        return time.monotonic() > deadline or (stop is not None and stop.is_set())

    def watch(**_: Any) -> None:
        if is_over():
            raise DeadKernelError("Ended early")

    with TemporaryDirectory() as private:
        try:
            executed = papermill.execute_notebook(
                _literal(path),
                _literal(output),
                dict(parameters or {}),
                engine_name="tidy_lab",
                kernel_name="python3",
                language="python",
                progress_bar=False,
                request_save_on_cell_execute=False,
                client={
                    "km": _kernel_manager(Path(private), is_over),
                    "on_cell_start": watch,
                    "extra_arguments": [f"--IPKernelApp.exec_lines={first_line}"],
                },
                launch={"cwd": str(cwd), "env": variables},
                partial=output,
            )
        except papermill.PapermillExecutionError as error:
            raise NotebookFailed(f"In [{error.exec_count}] raised {error.ename}: {error.evalue}") from error
        except DeadKernelError as error:
            if time.monotonic() > deadline:
                raise NotebookFailed(f"it passed the time limit of {timeout:g} s") from error
            raise NotebookFailed("its kernel died, perhaps for lack of memory") from error
    # papermill counts `sys.exit()` as a success, wherever it stands.
    for cell in code_cells(executed)[:-1]:
        if cell.metadata.papermill.exception:
            raise NotebookFailed(f"In [{cell.execution_count}] called sys.exit(), so the cells after it did not run")
    return executed


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    """The cells that a kernel runs."""
    return [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]


def _kernel_manager(private: Path, is_over: Callable[[], bool]) -> AsyncKernelManager:
    class WatchedClient(AsyncKernelClient):
        async def is_alive(self) -> bool:  # type: ignore[override]  # nbclient asks once a second while a cell runs.
            return not is_over() and await super().is_alive()

    # With no folder to search, the only kernel is this interpreter's.
    specs = KernelSpecManager(kernel_dirs=[])
    manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=specs, client_factory=WatchedClient)
    manager.connection_file = str(private / "kernel.json")
    sockets = private / "kernel"
    if os.name == "posix" and len(bytes(sockets)) <= LONGEST_SOCKET_PATH:
        manager.transport = "ipc"  # Sockets in files cannot collide, as ports sometimes do.
        manager.ip = str(sockets)
    return manager


def _literal(path: Path) -> str:
    """papermill reads braces in a path as a template."""
    return str(path.absolute()).replace("{", "{{").replace("}", "}}")


class _Client(PapermillNotebookClient):
    def output(self, outs: list[NotebookNode], msg: dict[str, Any], display_id: Any, cell_index: int) -> Any:
        # An Output widget, as in `interact`, would swallow the error, and the run would count as a success.
        if msg["msg_type"] == "error":
            outs.append(nbformat.v4.output_from_msg(msg))
            return outs[-1]
        return super().output(outs, msg, display_id, cell_index)


class _Engine(Engine):
    @classmethod
    def execute_managed_notebook(cls, nb_man: Any, kernel_name: str, **options: Any) -> None:
        client = _Client(nb_man, startup_timeout=START_LIMIT, log=_QUIET, **options["client"])
        try:
            client.execute(cleanup_kc=True, **options["launch"])
        except BaseException:
            nbformat.write(nb_man.nb, options["partial"])
            raise


papermill_engines.register("tidy_lab", _Engine)
