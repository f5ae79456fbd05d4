import pytest
from playwright.sync_api import expect

HIRE = """
from django.contrib.auth.models import User
from memoryhub.core.models import World
user = User.objects.create_user({world!r}, password="a long harbour tide", is_staff=True)
user.memberships.create(world=World.objects.get(name={world!r}), role={role})
"""
REVIEWER, ADMIN = 2, 3


@pytest.fixture
def log_in(server, live, page):
    """Ends on the home page. The test fails if a page's script does, or if its policy blocks anything."""
    problems = []
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("console", lambda message: "Content Security Policy" in message.text and problems.append(message.text))

    def log_in(role):
        hired = server.command("shell", "-c", HIRE.format(world=live.world, role=role))
        assert hired.returncode == 0, hired.stderr
        page.goto(server.url)
        page.get_by_label("Username").fill(live.world)
        page.get_by_label("Password").fill("a long harbour tide")
        page.get_by_role("button", name="Log in").click()

    expect.set_options(timeout=30_000)
    yield log_in
    assert problems == []


def test_a_reviewer_approves_an_encounter_which_the_api_serves_and_the_playground_explains(live, page, log_in):
    live.write("quest", "Gulls circle the market.", "Wren found the sea chart under the pier.", "It rained all night.")
    live.encounter("mara", "wren", "quest", relationship="She doubts him.")
    live.encounter("mara", "wren", "quest", relationship="She trusts him.", confirmation="proposed")
    log_in(REVIEWER)

    page.get_by_role("link", name="1 Encounters to review").click()
    page.get_by_role("link", name="Compare").click()
    expect(page.locator("ins")).to_have_text("trusts")
    assert live.snapshot("mara", "wren", "quest")["relationship"] == "She doubts him."
    page.get_by_role("button", name="Approve", exact=True).click()
    expect(page.get_by_text("No encounter waits for review")).to_be_visible()
    assert live.snapshot("mara", "wren", "quest")["relationship"] == "She trusts him."

    page.get_by_role("link", name="Playground").click()
    page.get_by_label("NPC").fill("mara")
    page.get_by_label("Player", exact=True).fill("wren")
    page.get_by_label("The player says").fill("Who found the chart?")
    page.get_by_role("button", name="Build the prompt").click()
    for strategy in ("#ranked", "#seeds"):
        expect(page.locator(f"{strategy} pre")).to_contain_text("She trusts him.")
        best = page.locator(f"{strategy} details.why[open]")
        expect(best).to_contain_text("Wren found the sea chart")
        expect(best.get_by_text("keywords", exact=True)).to_be_visible()
    expect(page.locator("#seeds details.why[open] .tag")).to_have_text("seed")


def test_an_admin_previews_a_file_and_imports_it_without_choosing_it_again(live, page, log_in):
    log_in(ADMIN)
    page.get_by_role("link", name="Open").click()
    page.get_by_role("link", name="Import and export").click()
    file = {"name": "lore.txt", "mimeType": "text/plain", "buffer": b"The reef is haunted.\n\nThe smith is in debt."}
    page.get_by_label("File").set_input_files(file)
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("#preview .tiles")).to_have_text("2Lore")
    assert live.listed("lore") == []

    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator(".tag.done")).to_be_visible()
    assert len(live.listed("lore")) == 2
