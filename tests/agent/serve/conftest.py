import pytest

from tests.agent.model_server import model_server
from tests.agent.serve.browser import Tab, chromium
from tests.agent.serve.graphs import CROWD, GUILD, KEY, ORIGIN
from tests.agent.serve.running import serving
from tests.tkgqa.conftest import cli  # noqa: F401


@pytest.fixture(scope="session")
def guild_folder(make_index):
    return make_index(GUILD).path


@pytest.fixture(scope="session")
def open_server(guild_folder, tmp_path_factory):
    """One index, and every default."""
    with serving(tmp_path_factory.mktemp("open"), f"guild={guild_folder}") as server:
        yield server


@pytest.fixture(scope="module")
def shared_tab():
    with chromium() as browser:
        yield Tab(browser.new_page())


@pytest.fixture(scope="session")
def model():
    with model_server() as server:
        yield server


@pytest.fixture(autouse=True)
def _fresh_script(model):
    """Unless a test says otherwise, the model is of no help, and the local planner's answer stands."""
    model.script = ["No idea."]


@pytest.fixture(scope="session")
def full_server(guild_folder, make_index, model, tmp_path_factory):
    """Two indexes, a key, a model server, and room for two questions."""
    arguments = [f"guild={guild_folder}", f"crowd={make_index(CROWD).path}", "--llm-url", model.url]
    arguments += ["--allow-origin", f"{ORIGIN}:443/", "--allow-host", "Graphs.Example"]
    variables = {"api_key": KEY, "llm_api_key": f"model-{KEY}", "llm_retries": 0, "max_pending": 2}
    with serving(tmp_path_factory.mktemp("full"), *arguments, **variables, llm_trust=1) as server:
        server.headers["Authorization"] = f"Bearer {KEY}"
        yield server
