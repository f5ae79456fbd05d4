"""Character cards, V1 to V3."""

from memoryhub.transfer.readers import world_info
from memoryhub.transfer.readers.characters import SCENARIO, describe
from memoryhub.transfer.readers.contents import Contents, Names
from memoryhub.transfer.readers.nodes import Node

V1_FIELDS = ("personality", "scenario", "first_mes", "mes_example")


def recognises(root: Node) -> bool:
    if str(root["spec"].value).startswith("chara_card_") or "char_persona" in root:
        return True
    # Many files that are not cards have a name and a description among other things.
    return root.members().keys() == {"name", "description"} or ("name" in root and any(f in root for f in V1_FIELDS))


def read(root: Node, names: Names) -> Contents:
    card = root["data"] if "spec" in root and "data" in root else root
    name = card.first("name", "char_name").name() or card["name"].refuse("A card needs a name.")
    names = names._replace(char=card["nickname"].name() or name)
    parts = {
        "": card.first("description", "char_persona").text(),
        "Personality: ": card["personality"].text(),
        SCENARIO: card.first("scenario", "world_scenario").text(),
    }
    character = describe(card, name, parts, names)
    character.creator = card["creator"].text()
    if card["character_book"].value:
        character.lore += world_info.read_book(card["character_book"], names)
    return Contents("character_card", root.skipped, characters=[character])
