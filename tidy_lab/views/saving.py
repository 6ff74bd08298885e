"""Save a widget as its picture.

A widget lives in the kernel, and a notebook stores only its address there. Once the kernel has restarted, JupyterLab
shows "model not found" in its place. This module is an extension of the Jupyter server, which `saving.json` switches
on when the package is installed.
"""

from typing import Any

WIDGET = "application/vnd.jupyter.widget-view+json"
NOTE = "This is a picture of a widget. Run this cell again to use it."


def widgets_to_pictures(model: dict[str, Any], **_context: Any) -> None:
    """Before a save. Leaves alone notebooks that do not use this package, or that store their widgets' state."""
    if model.get("type") != "notebook" or not model.get("content"):
        return
    notebook = model["content"]
    cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    uses_package = any("tidy_lab" in "".join(cell["source"]) for cell in cells)
    if uses_package and "widgets" not in notebook["metadata"]:
        for cell in cells:
            cell["outputs"] = [kept for output in cell["outputs"] for kept in _without_kernel(output)]


def _without_kernel(output: dict[str, Any]) -> list[dict[str, Any]]:
    """What can be shown of an output with no kernel. Of a progress bar, that is nothing."""
    bundle = output.get("data", {})
    if WIDGET not in bundle:
        return [output]
    if "image/png" not in bundle:
        return []
    del bundle[WIDGET]
    return [output, {"output_type": "display_data", "data": {"text/plain": NOTE}, "metadata": {}}]


def _load_jupyter_server_extension(server: Any) -> None:
    """Jupyter's documented entry point."""
    server.contents_manager.register_pre_save_hook(widgets_to_pictures)
