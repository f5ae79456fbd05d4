"""The extension in a real SillyTavern in Chromium, between a real server and a stand-in model."""

import json
from types import SimpleNamespace

import pytest
from django.core.management import call_command
from playwright.sync_api import expect

from memoryhub.core.errors import InvalidParams
from tests.support.api import wait_for
from tests.support.browser import browser_page
from tests.support.chat_model import running_chat_model
from tests.support.server import Server, free_port
from tests.support.sillytavern import Tavern, running_sillytavern

# The extension cannot tell one database from another.
pytestmark = pytest.mark.only_on("sqlite")
PATIENCE = 60_000


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("tavern"), free_port()
    url = f"http://127.0.0.1:{port}"
    with (
        running_chat_model() as model,
        Server(folder / "hub", embedded=True) as server,
        running_sillytavern(folder, port, model.url) as data,
        browser_page(viewport={"width": 1280, "height": 900}) as page,
    ):
        server.env["MEMORYHUB_CORS_ORIGINS"] = url
        assert server.command("sillytavern", "install", data).returncode == 0
        page.set_default_timeout(PATIENCE)
        tavern = Tavern(page, model)
        hub = server.start().api("tavern")
        tavern.open(url)
        yield SimpleNamespace(tavern=tavern, hub=hub, server=server, url=url)


@pytest.fixture
def hub(parts):
    return parts.hub


@pytest.fixture
def tavern(parts):
    connect(parts.tavern, parts.server.url, parts.hub.token)
    return parts.tavern


def connect(tavern, address, key):
    for name, value in (("address", address), ("key", key)):
        field = tavern.page.locator(f"#memoryhub [name={name}]")
        field.evaluate("(field, text) => { field.value = text; field.dispatchEvent(new Event('change')) }", value)
    tavern.wait_until("st.extensionSettings.memoryhub.world")


def said(hub, tavern):
    return [text for text in hub.journal(tavern.game) if not text.startswith("Hour")]


def wait_until_said(hub, tavern, *texts):
    wait_for(lambda: said(hub, tavern) == list(texts), f"the journal to be {texts}", 30)


def test_the_panel_tests_the_key_and_earlier_history_reaches_the_prompt(parts, hub):
    tavern, page = parts.tavern, parts.tavern.page
    tavern.run("st.extensionSettings.memoryhub = {}")
    tavern.chat_with("Mara")
    tavern.say("My horse is called Biscuit. <img src=x> {{noop}}", "<think>A silly name.</think>A fine name.")
    tavern.run("st.chat[1].mes += '{{setvar::run::yes}}'")
    tavern.let_time_pass("Mara")
    assert "Biscuit" not in tavern.say("What is my horse called?")

    page.click("#extensions-settings-button .drawer-toggle")
    page.click("#memoryhub .inline-drawer-toggle")
    panel = page.locator("#memoryhub")
    panel.get_by_label("Address").fill(parts.server.url)
    for key, status in (("x" * 40, "unknown or has been revoked"), (hub.token, "In step: 10 remembered")):
        panel.get_by_label("Key").fill(key)
        panel.get_by_role("button", name="Test").click()
        expect(tavern.status).to_contain_text(status, timeout=PATIENCE)
    page.click("#extensions-settings-button .drawer-toggle")

    prompt = tavern.say("Tell me the name of my horse.")
    assert "Biscuit" in prompt
    assert "setvar" in prompt  # as text, not run
    assert "silly" not in "".join(said(hub, tavern))
    expect(page.locator("#memoryhub-recalled")).to_contain_text("Biscuit. <img src=x>")


def test_what_was_swiped_edited_or_deleted_does_not_reach_the_prompt(tavern, hub):
    tavern.chat_with("Osric")
    tavern.say("I hid the gold in the well.", "The gold is safe.")
    tavern.say("I hid the map in the loft.", "The map is safe.")
    tavern.say("Where is the key hidden?", "The key is in the cellar.")
    tavern.model.will_say("The key is in the stable.")
    tavern.page.click(".last_mes .swipe_right")
    tavern.wait_until("st.chat.at(-1).mes.includes('stable') && st.swipe.isAllowed()")
    assert "cellar" not in tavern.model.prompt

    tavern.page.locator(".mes[mesid='1'] .mes_edit").dispatch_event("click")
    tavern.page.fill("#curEditTextarea", "I hid the gold in the barn.")
    tavern.page.locator(".mes[mesid='1'] .mes_edit_done").dispatch_event("click")
    tavern.command("/cut 3-4")
    left = ["I hid the gold in the barn.", "The gold is safe.", "Where is the key hidden?", "The key is in the stable."]
    wait_until_said(hub, tavern, "Well met.", *left)

    tavern.let_time_pass("Osric")
    prompt = tavern.say("Where are the gold, the map and the key hidden?")
    assert [word for word in ("barn", "stable", "the well", "loft", "cellar") if word in prompt] == ["barn", "stable"]


def test_a_branch_does_not_know_what_its_sibling_did(tavern, hub):
    tavern.chat_with("Hilda")
    tavern.say("The dragon sleeps under the hill.")
    trunk, trunk_game = tavern.run("return st.chatId"), tavern.game
    hub.write(trunk_game, "Hilda fears the dragon.")
    tavern.say("I slew the dragon with a spear.")
    tavern.command("/branch-create 2")
    tavern.let_time_pass("Hilda")
    tavern.say("I tamed the dragon with honey.")
    tavern.let_time_pass("Hilda")
    prompt = tavern.say("What did I do to the dragon, and where did it sleep?")
    assert [word for word in ("hill", "honey", "spear") if word in prompt] == ["hill", "honey"]
    assert "Hilda fears the dragon." in hub.journal(tavern.game)

    tavern.run("await st.openCharacterChat(argument)", trunk)
    tavern.command("/renamechat The old tale | /rename-char silent=true chats=true Hildegard")
    tavern.let_time_pass("Hildegard")
    prompt = tavern.say("What did I do to the dragon?")
    assert [word for word in ("honey", "spear") if word in prompt] == ["spear"]
    assert tavern.game == trunk_game
    assert {memory["speaker"] for memory in hub.listed(f"games/{trunk_game}/memories")} == {"Wren", "Hildegard", None}


def test_a_character_who_was_out_of_a_scene_does_not_know_it(tavern):
    members = [tavern.create_character(name) for name in ("Smith", "雪")]
    manually = 2
    group = json.loads(
        tavern.post("/api/groups/create", {"name": "Inn", "members": members, "activation_strategy": manually})
    )
    tavern.run(
        "await st.getCharacters(); await (await import('/scripts/group-chats.js')).openGroupById(argument)", group["id"]
    )

    def prompt_of(name):
        tavern.command(f"/send What is the password, and when is the fair? | /trigger await=true {name}")
        return tavern.model.prompt

    tavern.command(
        "/send The fair is on Friday. | /member-disable 雪 | /send The password is marzipan. | /member-enable 雪"
    )
    assert "marzipan" not in prompt_of("雪")
    tavern.let_time_pass("Smith")
    for name, known in (("Smith", ["Friday", "marzipan"]), ("雪", ["Friday"])):
        prompt = prompt_of(name)
        assert [word for word in ("Friday", "marzipan") if word in prompt] == known


def test_a_chat_that_is_half_loaded_loses_no_memory(tavern, hub):
    tavern.chat_with("Tamsin")
    tavern.say("The bridge is out.")
    tavern.say("The ford is deep.")
    whole = ["Well met.", "The bridge is out.", "Aye.", "The ford is deep.", "Aye."]
    wait_until_said(hub, tavern, *whole)
    tavern.run("await st.saveChat()")
    revision = hub.get(f"games/{tavern.game}")["revision"]

    def reload_half():
        tavern.page.route("**/api/chats/get", lambda route: route.fulfill(json=route.fetch().json()[:4]), times=1)
        tavern.run("await st.reloadCurrentChat()")
        expect(tavern.status).to_contain_text("had 5 messages and shows 3")

    reload_half()
    tavern.run("await st.reloadCurrentChat()")
    expect(tavern.status).to_contain_text("In step: 5")

    reload_half()
    tavern.generate("regenerate", "Is it?")
    assert hub.get(f"games/{tavern.game}")["revision"] == revision
    tavern.page.locator("#memoryhub [name=match]").dispatch_event("click")
    wait_until_said(hub, tavern, *whole[:2], "Is it?")


def test_the_chat_goes_on_while_memoryhub_is_stopped_and_catches_up(parts, tavern, hub):
    tavern.chat_with("Brenna")
    tavern.say("My sword is called Thorn.")
    tavern.let_time_pass("Brenna")
    assert "Thorn" in tavern.say("What is my sword called?")
    for process in parts.server.everything():
        process.kill()
    parts.server.process.wait()
    assert "Thorn" not in tavern.say("And my sword's name?", "I forget.")
    expect(tavern.status).to_contain_text("does not answer")
    parts.server.start()
    assert "Thorn" in tavern.say("Think: what is my sword called?")
    assert "I forget." in said(hub, tavern)


def test_it_is_installed_for_all_users_or_refused(tmp_path, capsys):
    with pytest.raises(InvalidParams, match="is not SillyTavern's"):
        call_command("sillytavern", "install", tmp_path)
    assert list(tmp_path.iterdir()) == []
    (tmp_path / "public/scripts/extensions").mkdir(parents=True)
    for _ in range(2):
        call_command("sillytavern", "install", tmp_path)
    assert (tmp_path / "public/scripts/extensions/third-party/MemoryHub/manifest.json").is_file()
    assert "MEMORYHUB_CORS_ORIGINS" in capsys.readouterr().out
