"""Perchance's AI Character Chat: a Dexie export, or the file behind a share link."""

from collections import defaultdict

from memoryhub.core import long_texts
from memoryhub.core.digests import digest
from memoryhub.transfer.readers import prose
from memoryhub.transfer.readers.characters import describe
from memoryhub.transfer.readers.contents import Character, Contents, Lore, Message, Names, Thread
from memoryhub.transfer.readers.nodes import Node

Tables = defaultdict[str, list[Node]]


def recognises(root: Node) -> bool:
    return root["formatName"].value == "dexie" or "addCharacter" in root


def read(root: Node, names: Names) -> Contents:
    contents = Contents("perchance", root.skipped)
    tables = _tables(root)
    contents.characters = [_character(row, names) for row in tables["characters"]]
    index_of = {row["id"].text(): index for index, row in enumerate(tables["characters"])}
    # Who knows each lorebook, which goes by a thread's number for it or by its URL.
    readers: dict[str, set[int]] = defaultdict(set)
    for index, row in enumerate(tables["characters"]):
        for url in row["loreBookUrls"].items():
            readers[url.text()].add(index)

    memories = _memories(tables)
    for row in tables["threads"]:
        number, character = int(row["id"].number(0)), index_of.get(row["characterId"].text())
        own = names if character is None else names._replace(char=contents.characters[character].name)
        messages = [Message(piece) for text in memories.pop(number, ()) for piece in _pieces(text, own)]
        identity = digest([number, row["creationTime"].text() or own.char])
        contents.threads.append(Thread(messages, "summary", identity, number, character))
        if character is not None and (book := row["loreBookId"].text()):
            readers[book].add(character)
    if any(memories.values()):
        root["data"].skip("Some memories belong to a thread that the file does not have.")

    for row in tables["lore"]:
        _add_lore(contents, row, readers[row.first("bookUrl", "bookId").text()], names)
    _note_missing_books(tables)
    return contents


def _tables(root: Node) -> Tables:
    tables: Tables = defaultdict(list)
    if "addCharacter" in root:
        tables["characters"].append(root["addCharacter"])
    for table in root["data"]["data"].items():
        if (name := table["tableName"].value) in ("characters", "threads", "messages", "memories", "lore"):
            tables[name] += Node(table["rows"].value, name, root.skipped).items()
    if not tables["characters"] and not tables["threads"] and not tables["lore"]:
        root["data"].refuse("This Dexie export has no characters, threads or lore, so it is not Perchance's.")
    return tables


def _character(row: Node, names: Names) -> Character:
    name = row["name"].name() or "Unnamed"
    if row["customCode"].value:
        row["customCode"].skip("Scripts are not run.")
    return describe(row, name, {"": row.first("roleInstruction", "systemMessage").text()}, names._replace(char=name))


def _memories(tables: Tables) -> dict[int, list[str]]:
    """By thread. An upgraded export can hold a memory in both places."""
    old: dict[int, list[str]] = defaultdict(list)
    for row in sorted(tables["memories"], key=lambda row: row["index"].number(0)):
        if row["status"].value == "current":
            old[int(row["threadId"].number(0))].append(row["text"].text())
    new: dict[int, list[str]] = defaultdict(list)
    for row in sorted(tables["messages"], key=lambda row: row["order"].number(row["id"].number(0))):
        # Dexie writes `undefined` as 0, and a deleted memory leaves null behind.
        if "1" in row["memoriesEndingHere"]:
            kept = [memory for memory in row["memoriesEndingHere"]["1"].items() if memory.value]
            new[int(row["threadId"].number(0))] += [memory["text"].text() for memory in kept]
    for thread, texts in old.items():
        moved = set(new[thread])
        new[thread][:0] = [text for text in texts if text not in moved]
    return new


def _add_lore(contents: Contents, row: Node, readers: set[int], names: Names) -> None:
    """A book that one character alone uses is that NPC's lore. Any other is the world's."""
    lore = contents.lore
    if len(readers) == 1:
        character = contents.characters[min(readers)]
        lore, names = character.lore, names._replace(char=character.name)
    texts = _pieces(row["text"].text(), names)
    if not texts:
        row.skip("It has no text.")
    lore += map(Lore, texts)


def _note_missing_books(tables: Tables) -> None:
    included = {row["bookUrl"].text() for row in tables["lore"]}
    for row in tables["characters"]:
        for url in row["loreBookUrls"].items():
            if url.text() not in included:
                url.skip("A lorebook behind a URL is not fetched. Download it, and import it for that NPC.")


def _pieces(text: str, names: Names) -> list[str]:
    return list(long_texts.pieces(prose.fill(text, names)))
