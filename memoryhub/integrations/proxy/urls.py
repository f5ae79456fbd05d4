from django.urls import path

from memoryhub.core.api.routes import route
from memoryhub.integrations.proxy.views import ChatView, ModelsView, OtherRouteView

BASE = "games/<game>/npcs/<npc>/players/<player>/v1"

urlpatterns = [
    *route(f"{BASE}/chat/completions", ChatView),
    *route(f"{BASE}/models", ModelsView),
    path(f"{BASE}/<path:other>", OtherRouteView.as_view()),
]
