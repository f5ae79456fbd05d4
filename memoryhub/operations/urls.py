from memoryhub.core.api.routes import route
from memoryhub.operations.imports.views import ImportsView
from memoryhub.operations.privacy.views import PlayerExportView, PlayerView
from memoryhub.operations.saves.views import ForkView, RestoreView, SavesView, SaveView

urlpatterns = [
    *route("games/<game>/saves", SavesView),
    *route("games/<game>/saves/<name>", SaveView),
    *route("games/<game>/restore", RestoreView),
    *route("games/<game>/fork", ForkView),
    *route("players/<player>", PlayerView),
    *route("players/<player>/export", PlayerExportView),
    *route("imports", ImportsView),
]
