"""Django's settings. Operators change them through the variables of docs/settings.md."""

import os
import sys
from pathlib import Path
from typing import Any

from django.db.backends.signals import connection_created

from memoryhub import connections, environment, logs
from memoryhub.core.cores import usable_cores
from memoryhub.dashboard_settings import *  # noqa: F403
from memoryhub.model_settings import *  # noqa: F403

# Set before the libraries load. Requests already run in parallel, so BLAS threads would only compete with them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["ANONYMIZED_TELEMETRY"] = "False"
# Libraries try these, and do without. They would bring 16 MB into each process, for what nothing here uses.
for unused in ("django.contrib.postgres", "httpx._main", "requests"):
    sys.modules.setdefault(unused, None)  # type: ignore[arg-type]

DATA_DIR = environment.data_folder()
RUN_DIR = DATA_DIR / "run"
REDIS_URL = environment.redis_url("MEMORYHUB_REDIS_URL")
JOB_RUNNERS = "memoryhub.core.jobs.broker"
# The kinds of text that games search across a world. Others are searched so only by staff, who can wait for a scan.
KINDS_IN_CHROMA: tuple[str, ...] = ("trajectories", "feedback")
READY_WITHOUT: tuple[str, ...] = ()
CHROMA_URL = environment.url("MEMORYHUB_CHROMA_URL", "http", "https")
CHROMA_DIR = DATA_DIR / "chroma"
# The Chroma that `serve` starts leaves its address and password here for the other processes.
CHROMA_ADDRESS_FILE = RUN_DIR / "chroma.url"
MAX_MEMORIES_PER_GAME = environment.positive_number("MEMORYHUB_MAX_MEMORIES_PER_GAME", 200_000)
RECALL_CACHE_BYTES = environment.positive_number("MEMORYHUB_RECALL_CACHE_MB", 256) * 2**20
PUBLIC_URL = environment.public_url("MEMORYHUB_PUBLIC_URL")
RATE_LIMIT = environment.rate("MEMORYHUB_RATE_LIMIT")
TOKEN_RATE_LIMIT = environment.rate("MEMORYHUB_TOKEN_RATE_LIMIT", "120/minute")
# The model runs outside Python's lock, so one process keeps about two cores busy.
WEB_PROCESSES = environment.positive_number("MEMORYHUB_WEB_PROCESSES", min(max(usable_cores() // 2, 1), 4))
BODY_TIMEOUT_SECONDS = environment.positive_number("MEMORYHUB_BODY_TIMEOUT_MS", 30_000) / 1000

DEBUG = False
SECRET_KEY = environment.secret_key(DATA_DIR)
ALLOWED_HOSTS = environment.names("MEMORYHUB_ALLOWED_HOSTS", "*")
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
CSRF_COOKIE_SECURE = SESSION_COOKIE_SECURE = PUBLIC_URL.startswith("https:")
DATABASES = {"default": environment.database(DATA_DIR)}
connection_created.connect(connections.close_those_of_ended_threads)
connection_created.connect(connections.adapt_to_a_pooler)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
ROOT_URLCONF = "memoryhub.urls"
TIME_ZONE = "UTC"
USE_I18N = False

INSTALLED_APPS = [
    "unfold.apps.BasicAppConfig",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "memoryhub.core",
    "memoryhub.search",
    "gamemem",
    "npc",
    "feedback",
    "memoryhub.authoring",
    "memoryhub.transfer",
    "memoryhub.privacy",
    "memoryhub.backups",
    "memoryhub.server",
    "memoryhub.integrations",
    "memoryhub.dashboard",
]

MIDDLEWARE = [
    "memoryhub.server.observing.observe_requests",
    "memoryhub.core.handed_in.note_arrival",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]

CORS_ALLOWED_ORIGINS = environment.origins("MEMORYHUB_CORS_ORIGINS")
# Only what takes a key, or tells nothing: never a page that a cookie opens.
CORS_URLS_REGEX = r"/(api/v1/|v1/checkpoints/?$|health/?$|ready/?$)"
# OpenAI's SDK sends headers of its own. The wildcard does not cover Authorization.
CORS_ALLOW_HEADERS = ["authorization", "*"]
CORS_EXPOSE_HEADERS = ["*"]
CORS_ALLOW_PRIVATE_NETWORK = True
if CORS_ALLOWED_ORIGINS:
    MIDDLEWARE.insert(1, "corsheaders.middleware.CorsMiddleware")

PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel carries the templates inside the package; a checkout has them at its top.
TEMPLATE_DIR = PACKAGE_DIR / "templates" if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent / "templates"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [TEMPLATE_DIR],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

REDIS_TIMEOUTS = {"socket_timeout": 0.3, "socket_connect_timeout": 0.3}
CACHES: dict[str, Any] = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}}
if REDIS_URL:
    CACHES["default"] = {
        "BACKEND": "django.core.cache.backends.redis.RedisCache",
        "LOCATION": REDIS_URL,
        "KEY_PREFIX": "memoryhub",
        "OPTIONS": REDIS_TIMEOUTS,
    }

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["memoryhub.core.api.access.Authentication"],
    "DEFAULT_PERMISSION_CLASSES": ["memoryhub.core.api.access.DeclaredLevel"],
    "DEFAULT_THROTTLE_CLASSES": ["memoryhub.core.api.throttle.Throttle"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "memoryhub.core.api.rendering.AlwaysJSON",
    "DEFAULT_RENDERER_CLASSES": ["memoryhub.core.api.rendering.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_SCHEMA_CLASS": "memoryhub.core.api.schema.Schema",
    "EXCEPTION_HANDLER": "memoryhub.core.api.failures.handle_exception",
    "UNAUTHENTICATED_USER": None,
    "URL_FORMAT_OVERRIDE": None,
}

SPECTACULAR_SETTINGS = {
    "TITLE": "MemoryHub",
    "DESCRIPTION": "A memory server for games with AI characters.",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "POSTPROCESSING_HOOKS": ["memoryhub.core.api.examples.add_examples"],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"validatorUrl": None},
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": logs.Formatter}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR", "filters": [logs.has_exception]},
        "memoryhub": {"level": environment.one_of("MEMORYHUB_LOG_LEVEL", "WARNING", "INFO", "ERROR")},
    },
}
