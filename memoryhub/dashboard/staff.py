"""Staff accounts and their roles, for superusers alone."""

from collections.abc import Callable
from functools import partial
from typing import Any

from axes.models import AccessAttempt
from axes.utils import reset
from django.conf import settings
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import User
from django.db.models import OuterRef, QuerySet, Subquery, Sum
from django.forms import ModelForm
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from unfold import forms  # type: ignore[import-untyped]
from unfold.admin import ModelAdmin, TabularInline  # type: ignore[import-untyped]

from memoryhub.core.transactions import write_transaction
from memoryhub.dashboard import submissions
from memoryhub.dashboard.models import Membership
from memoryhub.dashboard.role_activity import recording_changes_of_access


class ForSuperusers:
    """Django's own permissions count for nothing here."""

    def has_view_permission(self, request: Any, obj: Any = None) -> bool:
        return bool(request.user.is_superuser)

    has_module_permission = has_add_permission = has_change_permission = has_delete_permission = has_view_permission

    def formfield_for_dbfield(self, *args: Any, **options: Any) -> Any:
        """Each field carries the value that the page showed."""
        field = super().formfield_for_dbfield(*args, **options)  # type: ignore[misc]
        if field:
            field.show_hidden_initial = True
        return field


class RoleForm(ModelForm):  # type: ignore[type-arg]
    def clean(self) -> dict[str, Any] | None:
        refuse_conflicts(self)
        return super().clean()


class AccountForm(forms.UserChangeForm):  # type: ignore[misc]
    def clean(self) -> Any:
        refuse_conflicts(self)
        return super().clean()


def refuse_conflicts(form: Any) -> None:
    """A field that its user left alone keeps what is stored now, whatever the page was opened with."""
    for name, field in form.fields.items():
        shown = form.data.get(form.add_initial_prefix(name))
        if not field.show_hidden_initial or shown is None or not form.instance.pk or name not in form.cleaned_data:
            continue
        stored = form.initial[name]
        if name not in form.changed_data:
            form.cleaned_data[name] = getattr(form.instance, name)
        elif field.has_changed(stored, shown) and field.has_changed(stored, form[name].data):
            form.add_error(name, f"Someone else has changed this to “{stored}”. Open the page again to replace that.")


class Memberships(ForSuperusers, TabularInline):  # type: ignore[misc]
    model = Membership
    form = RoleForm
    extra = 1
    hide_title = True

    def get_queryset(self, request: HttpRequest) -> QuerySet[Membership]:
        return Membership.objects.select_related("world").order_by("world__name")

    def formfield_for_foreignkey(self, *args: Any, **kwargs: Any) -> Any:
        field = super().formfield_for_foreignkey(*args, **kwargs)
        # Read once, not once for each row.
        field.choices = list(field.choices)
        return field


class StaffAdmin(ForSuperusers, UserAdmin, ModelAdmin):  # type: ignore[misc, type-arg]
    form = AccountForm
    add_form = forms.UserCreationForm
    change_password_form = forms.AdminPasswordChangeForm
    add_fieldsets = [(None, {"fields": ["username", "password1", "password2"]})]
    fieldsets = [(None, {"fields": ["username", "password", "email", "is_active", "is_superuser"]})]
    inlines = [Memberships]
    list_display = ["username", "worlds", "is_superuser", "is_active", "last_login", "failed_logins"]
    list_filter = ["is_superuser", "is_active"]
    filter_horizontal = []
    actions = ["unlock"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        since = timezone.now() - settings.AXES_COOLOFF_TIME
        attempts = AccessAttempt.objects.filter(username=OuterRef("username"), attempt_time__gte=since)
        failures = attempts.values("username").annotate(total=Sum("failures_since_start")).values("total")
        return User.objects.annotate(failures=Subquery(failures)).prefetch_related("memberships__world")

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        # So that one superuser always remains.
        return ["is_active", "is_superuser"] if obj == request.user else []

    def has_delete_permission(self, request: Any, obj: Any = None) -> bool:
        return bool(request.user.is_superuser) and obj != request.user

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        return _once(request, partial(super().changeform_view, request, *args, **kwargs))

    def delete_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        return _once(request, partial(super().delete_view, request, *args, **kwargs))

    def changelist_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        return _once(request, partial(super().changelist_view, request, *args, **kwargs))

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.is_staff = True
        obj.save()

    @admin.display(description="Worlds")
    def worlds(self, user: User) -> str:
        roles = (f"{own.world} ({own.get_role_display().lower()})" for own in user.memberships.all())
        return "All" if user.is_superuser else ", ".join(roles) or "None yet"

    @admin.display(description="Recent failed logins")
    def failed_logins(self, user: Any) -> int:
        return user.failures or 0

    @admin.action(description="Unlock after failed logins")
    def unlock(self, request: HttpRequest, users: QuerySet[User]) -> None:
        with write_transaction():
            for user in users:
                reset(username=user.username)
        self.message_user(request, "They can log in again.")


def _once(request: HttpRequest, view: Callable[[], HttpResponse]) -> HttpResponse:
    """As `Page.once`, for Django's own views. They redirect when they have acted."""
    if request.method != "POST":
        return view()
    key = submissions.key_of(request)
    with write_transaction():
        if not submissions.claim(key) and (repeated := submissions.repeat_outcome(request, key)):
            return repeated
        with recording_changes_of_access(request.user.get_username()):
            response = view()
        if "Location" in response:
            submissions.note_outcome(key, [], response["Location"])
        else:
            submissions.release(key)
    return response
