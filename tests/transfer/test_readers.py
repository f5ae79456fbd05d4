"""What the readers make of other programs' files."""

import gzip
import io
import json
import zipfile
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memoryhub.core import long_texts
from memoryhub.core.strict_json import UNSTORABLE
from memoryhub.transfer.readers import gamegirl, prose
from memoryhub.transfer.readers.chat import read_time
from memoryhub.transfer.readers.contents import Contents, Lore, Names, UnreadableFile
from memoryhub.transfer.readers.files import read_file
from tests.transfer.files import book, card, charx, chat, dexie, lifestack, png, remembering

ENTRY = {"keys": ["hive"], "secondary_keys": ["wax"], "selective": True, "content": "Nine hives.", "enabled": True}
CARD = card("雪", personality="Calm.", character_book={"entries": [{**ENTRY, "extensions": {"selectiveLogic": 3}}]})
DOCUMENTS = {
    "card": CARD,
    "world_info": book("Москва: closed.", {**ENTRY, "probability": 50, "characterFilter": {"names": ["a"]}}),
    "perchance": dexie(
        characters=[{"id": 1, "name": "Oren", "roleInstruction": "A guide.", "loreBookUrls": ["u"]}],
        threads=[{"id": 1, "characterId": 1, "loreBookId": 1}],
        messages=[remembering(1, 0, "Café at dawn.")],
        memories=[{"threadId": 1, "index": 0, "text": "Older.", "status": "current"}],
        lore=[{"bookId": 1, "text": "Salt."}],
    ),
    "lifestack": lifestack(a={"metrics_diff": {"time": 1}, "episode_id": "e"}),
    "message": {"name": "Ilse", "mes": "Hi.", "is_system": True, "send_date": 1687184460000, "extra": {"type": ""}},
}
TEXTS = {name: json.dumps(DOCUMENTS[name], indent=1, ensure_ascii=False) for name in list(DOCUMENTS)[:-1]}
TEXTS |= {"chat": chat("Один\u2028line.", DOCUMENTS["message"]), "text": "Première ligne.\nSecond.\n\n東京。\n"}
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32")
WRAPPED = [png(chara=CARD), png(zip=True, ccv3=CARD), charx(CARD), gzip.compress(TEXTS["chat"].encode(), mtime=0)]


def read(content):
    if not isinstance(content, bytes):
        content = (content if isinstance(content, str) else json.dumps(content)).encode()
    return read_file(io.BytesIO(content), Names())


def reasons(contents):
    return " ".join(skipped["reason"] for skipped in contents.skipped)


@pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
def test_a_file_reads_the_same_however_it_was_saved(text):
    expected = read(text)
    for typed in (text, text.replace("\n", "\r\n"), text.replace("\n", "\r"), f"\n \n{text}\n\n"):
        for saved in (*map(typed.encode, ENCODINGS), f"\ufeff{typed}".encode("utf-16-be")):
            assert read(saved) == read(gzip.compress(saved)) == expected


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_character_or_line_end_may_lie_across_two_reads(encoding):
    lines = ["a" * (1 + number % 7) + "雪🐝" for number in range(20_000)]
    assert read("\r\n\r\n".join(lines).encode(encoding)).lore == [Lore(line) for line in lines]


def test_a_large_card_may_be_compressed_and_follow_a_picture_that_cannot_be_decoded():
    large = card(creator_notes="Long. " * 400_000)
    whole = png(zip=True, chara=large)
    text_at, picture_at, end_at = (whole.rindex(kind) - 4 for kind in (b"zTXt", b"IDAT", b"IEND"))
    picture = whole[picture_at : picture_at + 8].ljust(end_at - picture_at, b"?")
    assert read(whole[:text_at] + picture + whole[text_at:picture_at] + whole[end_at:]) == read(large)


def test_a_card_is_the_same_in_every_container():
    jpeg_first = b"\xff\xd8\xff\xe0 a picture" + charx(CARD)
    for wrapped in (*WRAPPED[:3], png(chara=card("Outdated"), ccv3=CARD), gzip.compress(charx(CARD)), jpeg_first):
        assert read(wrapped) == read(CARD)
    [entry] = read(CARD).characters[0].lore
    assert entry[:4] == ("Nine hives.", ("hive",), ("wax",), "and_all")


def test_macros_are_filled_in_any_case_with_names_taken_literally():
    [character] = read(card("A\\1", "{{Char}}, <bot>, <USER>, {{user}}{{// aside}}", nickname="\\g<0>")).characters
    assert (character.name, character.persona) == ("A\\1", "\\g<0>, \\g<0>, the player, the player")


def test_the_settings_of_an_entry_that_are_not_supported_are_reported():
    entry = {"key": ["/dragons?/i", "wyrm"], "keysecondary": ["x"], "content": "@@depth 4\nIt sleeps.", "sticky": 2}
    contents = read(book({**entry, "probability": 30, "useProbability": True}))
    assert [(each.text, each.regex, each.enabled) for each in contents.lore] == [("It sleeps.", True, False)]
    for feature in ("decorators", "sticky", "probability"):
        assert feature in reasons(contents)
    as_written = {**ENTRY, "use_regex": True, "extensions": {"probability": 100, "group": "", "sticky": 0}}
    assert read({"spec": "lorebook_v3", "data": {"entries": [as_written]}}).skipped == []


def test_only_sillytaverns_own_notices_are_left_out_of_a_chat():
    contents = read(
        chat(
            {"mes": "Hidden by the user.", "is_system": True, "extra": {"api": "x"}},
            {"mes": "Type /help.", "is_system": True, "name": "SillyTavern System"},
            {"mes": "A note to self.", "is_system": True, "name": "Note", "extra": {"type": "comment"}},
            {"mes": "Night falls.", "is_system": True, "name": "System", "extra": {"type": "narrator"}},
            {"mes": {"message": "From Chub."}},
        )
    )
    kept = [(message.text, message.turn) for message in contents.threads[0].messages]
    assert kept == [("Hidden by the user.", 0), ("Night falls.", 3), ("From Chub.", 4)]
    assert [skipped["item"] for skipped in contents.skipped] == ["line 3", "line 4"]


def test_half_an_emoji_does_not_cost_a_whole_chat():
    contents = read('{"mes": "Cut \\ud83d and \\u0000"}')
    assert contents.threads[0].messages[0].text == "Cut \ufffd and \ufffd"
    assert contents.skipped[0]["item"] == "line 1.mes"


def test_every_kind_of_send_date_is_read():
    spellings = ["June 19, 2023 12:05am", "2023-6-19 @0h 5m 0s 0ms", "2023-06-19@00h05m00s", "2023-06-19T02:05+02:00"]
    for spelling in (*spellings, 1687133100000, "1687133100000"):
        assert read_time(spelling) == datetime(2023, 6, 19, 0, 5, tzinfo=UTC)
    for unreadable in ("yesterday", "June 31, 2023 2:20pm", 1e300, 10**30, None, True, [], "0001-01-01T00:00+01:00"):
        assert read_time(unreadable) is None


def test_perchance_memories_come_from_the_old_table_and_the_first_level_only():
    later = {"threadId": 1, "order": 2, "memoriesEndingHere": {"1": [None, {"text": "C"}], "2": [{"text": "All"}]}}
    rows = [(1, "B", "current"), (0, "A", "current"), (2, "Undone", "noncurrent")]
    old = [{"threadId": 1, "index": index, "text": text, "status": status} for index, text, status in rows]
    messages = [later, remembering(1, 1, "B"), {"threadId": 1, "memoriesEndingHere": 0}]
    [thread] = read(dexie(threads=[{"id": 1}], memories=old, messages=messages)).threads
    assert [message.text for message in thread.messages] == ["A", "B", "C"]


def test_a_share_link_gives_its_character_and_fetches_nothing():
    shared = {"name": "Oren", "roleInstruction": "{{char}} guides.", "loreBookUrls": ["lore.txt"], "customCode": "x()"}
    contents = read(gzip.compress(json.dumps({"addCharacter": shared}).encode()))
    assert contents.characters[0].persona == "Oren guides."
    assert "not fetched" in reasons(contents)
    assert "not run" in reasons(contents)


@pytest.mark.parametrize(
    "text",
    [
        "[Setting: a harbour]",
        "{{char}} is tall.",
        "[1] A footnote.",
        '"Hi," he said.',
        "# Ferries",
        '["Hi," he said]',
        "[{{char}} hums]",
        "[12:30] Noon.",
    ],
)
def test_prose_may_start_with_a_bracket(text):
    assert read(text).lore == [Lore(text.replace("{{char}}", "the character"))]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b" \n", "empty"),
        (b"caf\xe9 au lait", "byte 3 is not UTF-8"),
        (b"text\n\x00\x01\x02", "line 2, column 1 is binary"),
        (b"<!DOCTYPE html><p>Not found", "HTML"),
        ("{name: 'Ilse'}", "line 1, column 2"),
        ('[{"name": "Ilse"}, ', "line 1, column 20"),
        (f"```json\n{TEXTS['card']}\n```", "JSON starts on line 2"),
        (f"// My chat\n{TEXTS['chat']}", "JSON starts on line 2"),
        ('[{"name": "Ilse",}]', "malformed"),
        ('["Ilse", "Or', "malformed"),
        ("[\n1]", "not recognised"),
        ("[" + " " * 50_000 + "x", "line 1, column 50002"),
        (b"tea " * 5000 + b"caf\xe9.", "byte 20,003 is not UTF-8"),
        ("[1, 2, 3]", "not recognised"),
        ({"name": "left-pad", "description": "Pads.", "version": "1"}, "not recognised"),
        ('{"a":' * 5000, "nested too deep"),
        ('{"a":' + "9" * 5000 + "}", "too long a number"),
        (card(description=["a"]), "data.description: Must be a string"),
        (card(name=" "), "needs a name"),
        (chat("One.") + "[]", "line 3: Must be a message"),
        (png(), "no ccv3 or chara"),
        (WRAPPED[0].replace(b"chara\0e", b"chara\0f"), "checksum"),
        (charx(CARD, "other.json"), "no card.json"),
        (dexie(friends=[]), "not Perchance's"),
        ({"decisions": {"ids": ["a"], "metadatas": []}}, "1 ids"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_a_file_that_is_not_understood_is_refused_with_its_cause(content, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read(content)


def test_a_file_cut_off_anywhere_is_refused():
    for whole in (*WRAPPED, *(TEXTS[name].encode() for name in list(DOCUMENTS)[:-1])):
        for size in range(2, len(whole)):
            if whole[:size] != b"PK":
                with pytest.raises(UnreadableFile):
                    read(whole[:size])


def test_a_file_or_an_archive_past_its_limit_is_refused(tmp_path):
    with (tmp_path / "large").open("w+b") as file:
        file.truncate(64 * 2**20 + 1)
        with pytest.raises(UnreadableFile, match="limit of 64 MiB"):
            read_file(file, Names())
    bomb = io.BytesIO()
    with zipfile.ZipFile(bomb, "w") as archive:
        archive.writestr("card.json", "{}")
        archive.getinfo("card.json").file_size = 256 * 2**20 + 1
    for archive in (bomb.getvalue(), gzip.compress(b" " * 2**20) * 257):
        with pytest.raises(UnreadableFile, match="limit of 256 MiB"):
            read(archive)


@given(st.text("ab .。!\n\u3000"), st.integers(1, 12))
def test_cutting_a_text_loses_nothing_but_spaces(text, size):
    for pieces in (list(long_texts.pieces(text, size)), list(prose.passages(text * 9))):
        assert all(piece and piece == piece.strip() for piece in pieces)
    assert all(len(piece) <= size for piece in long_texts.pieces(text, size))
    assert "".join("".join(long_texts.pieces(text, size)).split()) == "".join(text.split())
    assert "".join("".join(prose.passages(text * 9)).split()) == "".join(text.split()) * 9


def check_bounds(contents: Contents):
    lore = [*contents.lore, *(entry for character in contents.characters for entry in character.lore)]
    texts = [entry.text for entry in lore] + [m.text for thread in contents.threads for m in thread.messages]
    bounded = [(text, 8000) for text in texts] + [(key, 200) for entry in lore for key in entry.keys]
    bounded += [pair for character in contents.characters for pair in ((character.persona, 700), (character.name, 200))]
    for text, most in bounded:
        assert text.strip()
        assert len(text) <= most
        assert not UNSTORABLE.search(text)


@settings(max_examples=400)
@given(st.sampled_from([*WRAPPED, *(text.encode() for text in TEXTS.values())]), st.randoms(), st.binary(max_size=4))
def test_damaged_bytes_raise_nothing_but_the_import_error(whole, dice, patch):
    at = dice.randrange(len(whole))
    with suppress(UnreadableFile):
        check_bounds(read(whole[:at] + patch + whole[at + dice.choice([len(patch), 0, 9]) :]))


ODD_VALUES = [None, True, -1, 0.5, 10**400, float("nan"), "", " ", "\0\ud800", "word " * 2000, [], [[]], {}, {"1": 1}]


def with_one_value_replaced(value):
    yield from ODD_VALUES
    for place in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        for odd in with_one_value_replaced(value[place]):
            (changed := value.copy())[place] = odd
            yield changed


@pytest.mark.parametrize("document", DOCUMENTS.values(), ids=DOCUMENTS)
def test_any_value_in_any_place_raises_nothing_but_the_import_error(document):
    for changed in with_one_value_replaced(document):
        with suppress(UnreadableFile):
            check_bounds(read(json.dumps(changed)))


def test_any_value_in_a_bank_raises_nothing_but_the_import_error():
    entry = {"label": "Rat", "content": "King", "importance": 1, "turn_created": 1, "glitched": False, "created_at": 1}
    for changed in with_one_value_replaced([entry]):
        with suppress(UnreadableFile):
            for memory in gamegirl.read([("basic", "g", json.dumps(changed).encode())]).banks["g"]["basic"]:
                assert memory.label
                assert 0 <= memory.importance <= 1
