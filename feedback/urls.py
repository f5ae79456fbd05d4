from django.urls import path, re_path

from feedback import views
from feedback.follow_up import follow_up
from memoryhub.core.api.routes import route

world_routes = [
    *route("trajectories", views.TrajectoriesView),
    *route("trajectories/query", views.TrajectorySearchView),
    *route("trajectories/stats", views.StatsView),
    *route("feedback", views.FeedbackView),
    *route("feedback/query", views.FeedbackSearchView),
    *route("feedback/links", views.LinksView),
    *route("feedback/<answer>", views.AnswerView),
]

page_routes = [
    # The closing slash keeps chat programs from dropping a last "-" or "_" as punctuation.
    path("follow-up/<token>/", follow_up, name="follow-up"),
    # However a link was mangled, its holder gets a page that explains.
    re_path(r"^follow-up/(?P<token>.*)$", follow_up),
]
