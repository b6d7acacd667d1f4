"""Django's settings, from the environment. The defaults are safe to run as they are."""

from ipaddress import ip_network
from pathlib import Path
from urllib.parse import urlsplit

import environ
from django.conf import global_settings
from django.conf.locale import LANG_INFO

from accounts.sign_in_settings import *  # noqa: F403
from rankwell.data_folder import data_folder, secret_key
from rankwell.databases import database_settings
from rankwell.redis_url import redis_url

env = environ.Env()
PACKAGE = Path(__file__).resolve().parent

DATA_FOLDER = data_folder()
SECRET_KEY = env.str("RANKWELL_SECRET_KEY", "") or secret_key(DATA_FOLDER)
DEBUG = False

# Links are built from this, never from a request's Host header.
RANKWELL_URL = (env.str("RANKWELL_URL", "") or "http://127.0.0.1:8000").rstrip("/")
# `web` and `serve` set it to the address that they listen on. A worker that runs apart cannot know that.
RANKWELL_URL_IS_SET = bool(env.str("RANKWELL_URL", ""))
ALLOWED_HOSTS = [
    urlsplit(RANKWELL_URL).hostname,
    "localhost",
    "127.0.0.1",
    "[::1]",
    *env.list("RANKWELL_HOSTS", default=[]),
]
CSRF_TRUSTED_ORIGINS = [RANKWELL_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = RANKWELL_URL.startswith("https:")
SECURE_SSL_HOST = urlsplit(RANKWELL_URL).netloc
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if SECURE_SSL_REDIRECT else 0
SECURE_REDIRECT_EXEMPT = ["^healthz$"]
# Both would bind the operator's other hosts to HTTPS, which is not ours to decide.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
TRUSTED_PROXIES = env.list("RANKWELL_PROXIES", default=[])
# High enough for a hall of thousands behind one address. Watchers who share an answer count as one.
REQUESTS_PER_MINUTE = env.int("RANKWELL_REQUESTS_PER_MINUTE", 60_000)

DATABASES = {"default": database_settings(env.str("DATABASE_URL", ""), DATA_FOLDER)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
REDIS_URL = redis_url()
CACHES = {
    "default": SIGN_IN_CACHE,  # noqa: F405
    # For counts that may be lost, and that must cost a voter no write to the database.
    "counters": (
        {
            "BACKEND": "django.core.cache.backends.redis.RedisCache",
            "LOCATION": REDIS_URL,
            "OPTIONS": {"socket_timeout": 1, "socket_connect_timeout": 1},
        }
        if REDIS_URL
        else {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 100_000}}
    ),
}
COUNT_TIME_LIMIT = env.float("RANKWELL_COUNT_SECONDS", 600)

EMAIL_URL = env.str("EMAIL_URL", "")
if EMAIL_URL:
    vars().update(env.email_url("EMAIL_URL"))
EMAIL_TIMEOUT = 15
EMAIL_LIMIT = env.str("EMAIL_LIMIT", "")
# Without TLS it is a relay of one's own. Microsoft 365 allows three.
EMAIL_CONNECTIONS = int(env.str("EMAIL_CONNECTIONS", "") or (20 if EMAIL_URL.startswith("smtp://") else 3))
DEFAULT_FROM_EMAIL = env.str("EMAIL_FROM", "") or f"Rankwell <rankwell@{ALLOWED_HOSTS[0]}>"
# Where webhooks may go besides public addresses.
WEBHOOK_NETWORKS = [
    ip_network(each.strip(), strict=False) for each in env.list("RANKWELL_WEBHOOK_NETWORKS", default=[])
]

INSTALLED_APPS = [
    "rankwell",
    "polls",
    "polls.web",
    "polls.budgets",
    "polls.crowd",
    "polls.elections",
    "polls.files",
    "polls.ranked",
    "polls.ratings",
    "polls.rulebooks",
    "polls.tournaments",
    "polls.webhooks",
    "tallying",
    "accounts",
    "workqueue",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    *SIGN_IN_APPS,  # noqa: F405
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "rankwell.middleware.real_client",
    "django.middleware.security.SecurityMiddleware",
    "rankwell.middleware.Compression",
    "rankwell.static_files.Serving",
    "rankwell.middleware.content_security_policy",
    "rankwell.middleware.limit_requests",
    "rankwell.metrics.count_refusals",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "rankwell.language_choice.LanguageChoice",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "rankwell.request_limits.screen_requests",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "polls.web.pages.refusals.RefusalMiddleware",
]
ROOT_URLCONF = "rankwell.urls"
FORM_RENDERER = "rankwell.form_renderer.FormRenderer"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.i18n",
                "django.templatetags.l10n",
                "django.templatetags.static",
                "polls.web.templatetags.kinds",
                "polls.web.templatetags.place",
                "rankwell.templatetags.components",
            ],
        },
    }
]

# Served from the installed packages, so there is no step that collects them.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
STORAGES = global_settings.STORAGES | {"staticfiles": {"BACKEND": "rankwell.static_files.Storage"}}
DATA_UPLOAD_MAX_MEMORY_SIZE = 20 << 20
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000
DATA_UPLOAD_MAX_NUMBER_FILES = 1_000

LANGUAGE_CODE = "en"
CATALOGUES = PACKAGE / "locale"
LANGUAGES = [
    (code, LANG_INFO[code]["name_local"])
    for code in [LANGUAGE_CODE, *sorted(path.stem for path in CATALOGUES.glob("*.po"))]
]
LANGUAGE_COOKIE_NAME = "language"
TIME_ZONE = "UTC"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["accounts.authentication.BearerAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["polls.web.api.base.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "rest_framework.pagination.PageNumberPagination",
    "DEFAULT_SCHEMA_CLASS": "polls.web.api.schema.Schema",
    "EXCEPTION_HANDLER": "polls.web.api.errors.handle",
    "PAGE_SIZE": 100,
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Rankwell API",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"validatorUrl": None},
    "APPEND_COMPONENTS": {
        "securitySchemes": {
            "voter": {"type": "apiKey", "in": "header", "name": "Authorization", "description": "`Voter CODE`"}
        }
    },
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "rankwell.logs.JsonFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # A refused request is the client's business; its line would also say when somebody tried to vote.
    "loggers": {"django": {"handlers": [], "level": "WARNING"}, "django.request": {"level": "ERROR"}},
}
