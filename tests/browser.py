"""JupyterLab in a real browser. A test asks for the fixture `lab`, which conftest.py offers to all."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from importlib.resources import files

import nbformat
import pytest

CHROMIUM = shutil.which("chromium")
PATIENCE = 180  # Seconds. The first run compiles the model tree.
NO_NETWORK = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},  # so that cells out of sight are in the page too
}
CLOSE_ALL = """async () => {
    for (const tab of [...jupyterapp.shell.widgets("main")]) tab.dispose();
    await jupyterapp.serviceManager.sessions.shutdownAll();
}"""
IS_READY = """name => {
    const tab = window.jupyterapp?.shell.currentWidget;
    return tab?.context?.path == name && tab.isRevealed && tab.sessionContext.kernelDisplayStatus == "idle";
}"""


class Lab:
    """A server's folder, `home`, and a browser's `page` on it."""

    def __init__(self, home, url, token, page):
        self.home = home
        self.page = page
        self._url = url
        self._token = token

    def open(self, name):
        """Open a notebook of the folder, alone in its window, and wait for its kernel."""
        if self.page.url.startswith(self._url):  # much quicker than loading the page anew
            self.page.evaluate(CLOSE_ALL)
            self.page.evaluate("path => { jupyterapp.commands.execute('docmanager:open', {path}) }", name)
        else:
            self.page.goto(f"{self._url}lab/tree/{name}?token={self._token}")
        self.page.wait_for_function(IS_READY, arg=name)

    def reload(self):
        """Load the page anew, and wait until the notebook is back."""
        name = self.page.evaluate("jupyterapp.shell.currentWidget.context.path")
        self.page.goto(f"{self._url}lab/tree/{name}?reset")
        self.page.wait_for_function(IS_READY, arg=name)

    def show(self, code):
        """Run code in a notebook of its own, and give the cell's output once it holds a widget."""
        name = f"{secrets.token_hex(4)}.ipynb"
        metadata = {"kernelspec": {"name": "python3", "display_name": "Python"}}
        cells = [nbformat.v4.new_code_cell(code.strip())]
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), self.home / name)
        self.open(name)
        self.command("notebook:run-all-cells")
        output = self.page.locator(".jp-OutputArea")
        assert output.locator("[data-mime-type='application/vnd.jupyter.error']").count() == 0, output.inner_text()
        output.locator(".jupyter-widgets").first.wait_for()
        return output

    def command(self, name):
        """Do what an entry of JupyterLab's menus does, such as "docmanager:save", and wait for its end."""
        self.page.evaluate("async name => { await window.jupyterapp.commands.execute(name) }", name)


@contextmanager
def server(home):
    """A JupyterLab on loopback that reads none of the user's settings. Gives its address and token."""
    token = secrets.token_hex()
    folders = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    environment = os.environ | {name: str(home / name) for name in folders} | {"JUPYTER_TOKEN": token}
    configure(home / "JUPYTER_CONFIG_DIR")
    command = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"),
        "--expose-app-in-browser",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    log = home / "log.txt"
    with (
        log.open("w") as file,
        subprocess.Popen(command, cwd=home, env=environment, stdout=file, stderr=file) as process,
    ):
        try:
            deadline = time.monotonic() + PATIENCE
            while "is running at" not in log.read_text():
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            (details,) = (home / "JUPYTER_RUNTIME_DIR").glob("jpserver-*.json")
            yield json.loads(details.read_text())["url"], token
        finally:
            process.terminate()


def configure(folder):
    """Our settings, and the file that installing the package puts among Jupyter's own."""
    contents = {
        f"lab/user-settings/@jupyterlab/{name}.jupyterlab-settings": json.dumps(settings)
        for name, settings in SETTINGS.items()
    }
    contents["jupyter_server_config.d/tidy_lab.json"] = (files("tidy_lab.views") / "saving.json").read_text()
    for name, text in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    if CHROMIUM is None:
        pytest.skip("chromium is not on PATH (on Debian: apt install chromium)")
    from playwright.sync_api import sync_playwright

    home = tmp_path_factory.mktemp("lab")
    with server(home) as (url, token), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=NO_NETWORK)
        page = browser.new_page(viewport={"width": 1300, "height": 1100})
        page.set_default_timeout(PATIENCE * 1000)
        page.on("dialog", lambda dialog: dialog.accept())  # "Leave this page?"
        yield Lab(home, url, token, page)
