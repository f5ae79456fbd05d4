from gamemem.games.views import GamesView, GameView
from gamemem.journal.views import JournalView, MemoryHistoryView, MemoryView
from gamemem.recall.views import RecallView
from memoryhub.core.api.routes import route

urlpatterns = [
    *route("games/<game>/recall", RecallView),
    *route("games/<game>/memories", JournalView),
    *route("games/<game>/memories/<memory>", MemoryView),
    *route("games/<game>/memories/<memory>/history", MemoryHistoryView),
    *route("games/<game>", GameView),
    *route("games", GamesView),
]
