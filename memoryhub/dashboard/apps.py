from django.apps import AppConfig


class DashboardConfig(AppConfig):
    name = "memoryhub.dashboard"

    def ready(self) -> None:
        from memoryhub.core import activity
        from memoryhub.dashboard import key_activity

        activity.key_acted.connect(key_activity.record_act)
        activity.command_changed_key.connect(key_activity.record_command)
