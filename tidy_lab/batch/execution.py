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
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from papermill.clientwrap import PapermillNotebookClient
from papermill.engines import Engine, papermill_engines

TIME_LIMIT = 3600
_QUIET = logging.Logger(__name__, logging.CRITICAL)  # the client would log each failure as well as raise it


class NotebookFailed(Exception):
    """A cell or a widget's callback raised, the kernel died, or the time ran out."""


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
    """Run the notebook from `cwd` and save it as `output`, as far as it got. Setting `stop` ends it early."""
    deadline = time.monotonic() + timeout

    def watch(**_: Any) -> None:
        if time.monotonic() > deadline or (stop and stop.is_set()):
            raise DeadKernelError("Ended early")

    with TemporaryDirectory() as private:
        # With no folder to search, the only kernel is this interpreter's. Sockets in files cannot collide as ports do.
        manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
        manager.connection_file = str(Path(private) / "kernel.json")
        if os.name == "posix":
            manager.transport, manager.ip = "ipc", str(Path(private) / "kernel")
        try:
            return papermill.execute_notebook(
                _literal(path),
                _literal(output),
                dict(parameters or {}),
                engine_name="tidy_lab",
                kernel_name="python3",
                language="python",
                progress_bar=False,
                request_save_on_cell_execute=False,
                manager=manager,
                launch={"cwd": str(cwd), "env": {**os.environ, **(environment or {})}},
                watch=watch,
                partial=output,
            )
        except papermill.PapermillExecutionError as error:
            raise NotebookFailed(f"In [{error.exec_count}] raised {error.ename}: {error.evalue}") from error
        except DeadKernelError as error:
            if time.monotonic() > deadline:
                raise NotebookFailed(f"it passed the time limit of {timeout:g} s") from error
            raise NotebookFailed("its kernel died, perhaps for lack of memory") from error


def _literal(path: Path) -> str:
    """papermill reads braces in a path as a template."""
    return str(path.absolute()).replace("{", "{{").replace("}", "}}")


class _Client(PapermillNotebookClient):
    watch: Callable[..., None]

    def output(self, outs: list[NotebookNode], msg: dict[str, Any], display_id: Any, cell_index: int) -> Any:
        # An Output widget, as in `interact`, would swallow the error, and the run would count as a success.
        if msg["msg_type"] == "error":
            outs.append(nbformat.v4.output_from_msg(msg))
            return outs[-1]
        return super().output(outs, msg, display_id, cell_index)

    async def _async_check_alive(self) -> None:
        self.watch()  # the client comes here once a second while a cell runs
        await super()._async_check_alive()


class _Engine(Engine):
    @classmethod
    def execute_managed_notebook(cls, nb_man: Any, kernel_name: str, **options: Any) -> None:
        client = _Client(
            nb_man,
            km=options["manager"],
            startup_timeout=120,
            log=_QUIET,
        )
        client.watch = client.on_cell_start = options["watch"]
        try:
            client.execute(cleanup_kc=True, **options["launch"])
        except BaseException:
            nbformat.write(nb_man.nb, options["partial"])
            raise


papermill_engines.register("tidy_lab", _Engine)
