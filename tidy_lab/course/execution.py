"""Executes one notebook with papermill, in a kernel of this interpreter."""

import math
import os
import time
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from papermill.clientwrap import PapermillNotebookClient
from papermill.engines import Engine, papermill_engines


class NotebookFailed(Exception):
    """A cell or a widget's callback raised, the kernel died, or the time ran out."""


def execute(
    path: Path,
    output: Path,
    parameters: Mapping[str, Any] | None = None,
    *,
    cwd: Path,
    timeout: float = 3600,
    environment: Mapping[str, str] | None = None,
    stop: Event | None = None,
) -> NotebookNode:
    """Run the notebook from `cwd` and save it as `output`, as far as it got. Setting `stop` ends it early."""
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
                deadline=time.monotonic() + timeout,
                stop=stop or Event(),
                partial=output,
            )
        except papermill.PapermillExecutionError as error:
            raise NotebookFailed(f"In [{error.exec_count}] raised {error.ename}: {error.evalue}") from error
        except CellTimeoutError as error:
            raise NotebookFailed(f"it passed the time limit of {timeout:g} s") from error
        except DeadKernelError as error:
            raise NotebookFailed("its kernel died, perhaps for lack of memory") from error


def _literal(path: Path) -> str:
    """papermill reads braces in a path as a template."""
    return str(path.absolute()).replace("{", "{{").replace("}", "}}")


class _Client(PapermillNotebookClient):
    stop: Event

    def output(self, outs: list[NotebookNode], msg: dict[str, Any], display_id: Any, cell_index: int) -> Any:
        # An Output widget, as in `interact`, would swallow the error, and the run would count as a success.
        if msg["msg_type"] == "error":
            outs.append(nbformat.v4.output_from_msg(msg))
            return outs[-1]
        return super().output(outs, msg, display_id, cell_index)

    async def _async_check_alive(self) -> None:
        if self.stop.is_set():
            raise DeadKernelError("Stopped")
        await super()._async_check_alive()


class _Engine(Engine):
    @classmethod
    def execute_managed_notebook(cls, nb_man: Any, kernel_name: str, **options: Any) -> None:
        client = _Client(
            nb_man,
            km=options["manager"],
            timeout_func=lambda cell: max(1, math.ceil(options["deadline"] - time.monotonic())),
            startup_timeout=120,
            shutdown_kernel="immediate",
            store_widget_state=False,
        )
        client.stop = options["stop"]
        try:
            client.execute(cleanup_kc=True, **options["launch"])
        except BaseException:
            nbformat.write(nb_man.nb, options["partial"])
            raise


papermill_engines.register("tidy_lab", _Engine)
