"""A small game's journal, with model-labelled queries. The weights were not fitted on it."""

CHRONICLE = (
    "The council met on a grey morning and argued for hours over the price of salt, the state of the north road, the "
    "tithe owed to the abbey and the proper colour of the festival banners. Nothing was decided, and everyone agreed "
    "to meet again after the harvest, when tempers would be cooler and the clerk would have found his ledger."
)

NOTES = [
    "The key is hidden under the anvil.",
    "It rained all day.",
    CHRONICLE,
    "The baker's daughter is ill with a fever.",
    "Wolves killed three sheep near the forest.",
    "The player paid 40 gold for a horse.",
    "The old bridge collapsed into the river.",
    "A stranger asked for directions to the tower.",
    "The mill burned down.",
    "Someone stole the mayor's ring.",
    "The innkeeper is afraid of spiders.",
    "A ship arrived from the southern isles.",
    "The priest and the weaver were married.",
    "The guard was asleep at his post.",
    "The well water tastes of iron.",
    "A dragon was seen over the mountains.",
    "The apples are ripe.",
    "The bard sang a sad song.",
    "The player promised to bring back the amulet.",
    "Bandits ambushed a merchant caravan.",
    "The library closes at dusk.",
    "The hunter broke his leg.",
    "A ghost haunts the graveyard.",
    "The king raised taxes again.",
]

# A query, and a word of the one note that answers it.
BY_WORDS = [
    ("Where is the key?", "anvil"),
    ("anvil", "anvil"),
    ("What happened to the mill?", "mill"),
    ("Who steals rings?", "ring"),
    ("Was there a wolf?", "Wolves"),
    ("How much did the horse cost?", "horse"),
    ("Well met! I hear the bridge is out, so how do I get across?", "bridge"),
    ("You look pale, friend. Don't tell me you believe in that ghost.", "ghost"),
    ("I have the amulet, just as I said I would.", "amulet"),
    ("What was the price of salt?", "council"),
]
BY_MEANING = [
    ("Who is sick?", "fever"),
    ("Was there a fire?", "mill"),
    ("How was the weather?", "rained"),
    ("Tell me about the wedding.", "married"),
    ("Any boats in the harbour?", "ship"),
    ("I love music.", "bard"),
    ("Is there fruit to pick?", "apples"),
    ("Who has an injury?", "hunter"),
    ("jewellery theft", "ring"),
    ("Where can I borrow books?", "library"),
    # These share a word with another note, by chance.
    ("Has any child been sick these last days?", "fever"),
    ("I saw flames and smoke, did something catch fire?", "mill"),
    ("My old aunt adores music and singers.", "bard"),
]
