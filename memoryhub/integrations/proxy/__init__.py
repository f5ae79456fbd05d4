"""An OpenAI-compatible endpoint that adds an NPC's memory to a chat, and remembers what is said."""
