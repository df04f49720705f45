"""All configuration. Each MEMORYHUB_* variable read here has a row in docs/settings.md."""

import os
import sys
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from csp.constants import NONCE, NONE, SELF

from memoryhub import connections, home, logs
from memoryhub import environment as env
from memoryhub.broker import schedule, tls
from memoryhub.postgres import Cluster
from memoryhub.web import admin_theme

PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
DATA_DIR = home.data_folder()

DEBUG = env.boolean("DEBUG", False)
SECRET_KEY = env.text("SECRET_KEY") or home.stored_secret_key(DATA_DIR)
BACKUP_PASSPHRASE = env.text("BACKUP_PASSPHRASE")

# Applications

INSTALLED_APPS = [
    "unfold.apps.BasicAppConfig",
    "apps.workspaces.admin_site.apps.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "auditlog",
    "django_filters",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "oauth2_provider",
    "rest_framework",
    "memoryhub.broker",
    # Ours, each after those it builds on: erasure and import follow this order.
    "apps.core",
    "apps.jobs",
    "apps.index",
    "apps.audit",
    "apps.workspaces",
    "apps.webhooks",
    "apps.conversations",
    "apps.schemas",
    "apps.teams",
    "apps.knowledge",
    "apps.memories",
    "apps.recall",
    "apps.privacy",
    "apps.learning",
    "apps.transfer",
    "apps.dashboard",
    "apps.integrations",
]

MIDDLEWARE = [
    "memoryhub.web.middleware.answer_probes",
    "memoryhub.web.middleware.observe_requests",
    "memoryhub.web.middleware.trace_requests",
    "memoryhub.web.middleware.trust_proxies",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "memoryhub.web.content_security.ContentSecurityMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "memoryhub.web.bodies.FormSizeMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "memoryhub.web.middleware.DatabaseOutageMiddleware",
]

ROOT_URLCONF = "memoryhub.urls"
WSGI_APPLICATION = "memoryhub.wsgi.application"
APPEND_SLASH = False

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    },
]

FORM_RENDERER = "apps.workspaces.pages.forms.Renderer"
UNFOLD = admin_theme.UNFOLD

LANGUAGE_CODE = "en"
TIME_ZONE = "UTC"
USE_I18N = False
USE_TZ = True

# Logging in

AUTH_USER_MODEL = "workspaces.Login"
LOGIN_URL = "/login"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = LOGIN_URL
PASSWORD_RESET_TIMEOUT = 24 * 3600
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

# The API

KEY_REQUESTS_PER_MINUTE = env.integer("KEY_REQUESTS_PER_MINUTE", 12_000)
PUBLIC_REQUESTS_PER_MINUTE = env.integer("PUBLIC_REQUESTS_PER_MINUTE", 30)
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["apps.workspaces.api.authentication.KeyAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["apps.workspaces.api.authentication.DeclaredAbility"],
    "DEFAULT_PARSER_CLASSES": ["apps.workspaces.api.json.JsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["apps.workspaces.api.json.JsonRenderer"],
    "DEFAULT_SCHEMA_CLASS": "apps.workspaces.api.schema.Schema",
    "EXCEPTION_HANDLER": "apps.workspaces.api.problems.handle_exception",
    "UNAUTHENTICATED_USER": None,
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "memoryhub",
    "DESCRIPTION": "Ask for `context` before a turn, and hand over its `messages` afterwards.",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
    "POSTPROCESSING_HOOKS": [],  # Choices stay inline, where a reader looks for them.
}

AUDITLOG_LOGENTRY_MODEL = "audit.Entry"

# Addresses and HTTPS

PUBLIC_URL = env.origin("PUBLIC_URL")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.items("ALLOWED_HOSTS")]
if public_host := urlsplit(PUBLIC_URL).hostname:
    ALLOWED_HOSTS.append(f"[{public_host}]" if ":" in public_host else public_host)
HOSTS_ARE_CONFIGURED = bool(PUBLIC_URL or env.items("ALLOWED_HOSTS"))
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []

TRUSTED_PROXIES = env.networks("TRUSTED_PROXIES")
WEBHOOK_NETWORKS = env.networks("WEBHOOK_NETWORKS")
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if TRUSTED_PROXIES else None
SILENCED_SYSTEM_CHECKS = ["oauth2_provider.W008"]  # Hosts may use http only on their own machine.
if PUBLIC_URL.startswith("https://"):
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # HSTS for subdomains, and preloading it, are for the owner of the domain to decide.
    SILENCED_SYSTEM_CHECKS += ["security.W005", "security.W021"]

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "script-src": [SELF, NONCE],
        "style-src": [SELF, NONCE],
        "img-src": [SELF, "data:"],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
        "object-src": [NONE],
    }
}

_cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
WEB_PROCESSES = env.integer("WEB_PROCESSES", min(_cores, 4))
WEB_THREADS = env.integer("WEB_THREADS", 128)

# OAuth, by which MCP hosts connect

_practices = (
    "IMPLICIT_GRANT PASSWORD_GRANT PKCE_METHOD ACCESS_TOKEN_TRANSPORT AUTHZ_RESPONSE_ISS "
    "TOKEN_STORAGE"
)
OAUTH2_PROVIDER = {
    **{f"COMPLIANT_BCP_RFC9700_{name}": True for name in _practices.split()},
    "OAUTH2_BACKEND_CLASS": "apps.integrations.oauth.protocol.Backend",
    "OAUTH2_VALIDATOR_CLASS": "apps.integrations.oauth.protocol.Validator",
    "ACCESS_TOKEN_GENERATOR": "apps.integrations.oauth.protocol.new_token",
    "ACCESS_TOKEN_EXPIRE_SECONDS": 3600,
    "REFRESH_TOKEN_EXPIRE_SECONDS": 90 * 24 * 3600,
    "REFRESH_TOKEN_REUSE_PROTECTION": True,
    "ALLOWED_REDIRECT_URI_SCHEMES": ["https", "http", "cursor", "vscode", "vscode-insiders"],
    "ALLOW_LOCALHOST_LOOPBACK": True,
    "OIDC_ISS_ENDPOINT": PUBLIC_URL,
}

# Single sign-on

OIDC_CLIENT_ID = env.text("OIDC_CLIENT_ID")
OIDC_CLIENT_SECRET = env.text("OIDC_CLIENT_SECRET")
if OIDC_ISSUER := env.url("OIDC_ISSUER"):
    env.require_extra("OIDC_ISSUER", extra="oidc", module="authlib")
    _is_local = urlsplit(OIDC_ISSUER).hostname in ("localhost", "127.0.0.1", "::1")
    if not (OIDC_ISSUER.startswith("https://") or _is_local):
        raise env.malformed("OIDC_ISSUER", "a URL that starts with https://")
    for _name, _value in (("OIDC_CLIENT_ID", OIDC_CLIENT_ID), ("PUBLIC_URL", PUBLIC_URL)):
        if not _value:
            raise env.malformed(_name, "set for single sign-on")

# Mail, which is optional and carries only password reset links

SMTP_URL = env.url("SMTP_URL", ["smtp", "smtp+tls", "smtps"])
if SMTP_URL and not PUBLIC_URL:
    raise env.malformed("PUBLIC_URL", "set when mail is sent, for the links in it")
_smtp = urlsplit(SMTP_URL)
EMAIL_HOST = _smtp.hostname
EMAIL_PORT = _smtp.port or {"smtp+tls": 587, "smtps": 465}.get(_smtp.scheme, 25)
EMAIL_HOST_USER = unquote(_smtp.username or "")
EMAIL_HOST_PASSWORD = unquote(_smtp.password or "")
EMAIL_USE_TLS = _smtp.scheme == "smtp+tls"
EMAIL_USE_SSL = _smtp.scheme == "smtps"
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = env.text("MAIL_FROM", f"memoryhub@{public_host or 'localhost'}")

# Database

_external_database = env.postgres_url("DATABASE_URL")
DATABASE_IS_EMBEDDED = not _external_database
DATABASE_FSYNC = env.boolean("DATABASE_FSYNC", True)
DATABASE_POOL_SIZE = env.integer("DATABASE_POOL_SIZE", 8, minimum=0)
DATABASE_PARAMETERS: dict[str, Any] = {"connect_timeout": "5"} | (
    _external_database or Cluster(DATA_DIR).connection_parameters()
)
DATABASES = {"default": connections.database(DATABASE_PARAMETERS, DATABASE_POOL_SIZE)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Files

UPLOAD_MB = env.integer("UPLOAD_MB", 50)
UNPACKED_MB = env.integer("UNPACKED_MB", 500)
PARSE_SECONDS = env.integer("PARSE_SECONDS", 120)
OCR_PAGES = env.integer("OCR_PAGES", 300, minimum=1)
OCR_PAGE_SECONDS = env.integer("OCR_PAGE_SECONDS", 30, minimum=1)
PARSE_MEMORY_MB = env.integer("PARSE_MEMORY_MB", 2048, minimum=256)

MEDIA_ROOT = DATA_DIR / "files"
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
_bucket = {
    "bucket_name": env.text("S3_BUCKET"),
    "endpoint_url": env.url("S3_ENDPOINT_URL") or None,
    "location": env.text("S3_PREFIX", "memoryhub"),
}
_ledger_folder = env.path("LEDGER_DIR", DATA_DIR / "ledger")
STORAGES = connections.storages(
    _ledger_folder, _bucket, ledger_in_bucket=not env.text("LEDGER_DIR")
)

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
WHITENOISE_USE_FINDERS = True  # Served from where they are installed: no collectstatic step.

# Models

EMBEDDING_MODEL = env.text("EMBEDDING_MODEL", "builtin")
EMBEDDING_BASE_URL = env.url("EMBEDDING_BASE_URL")
EMBEDDING_API_KEY = env.text("EMBEDDING_API_KEY")
MODEL_CACHE_DIR = env.path("MODEL_CACHE_DIR", Path("~/.cache/memoryhub/models"))
INDEX_CACHE_MB = env.integer("INDEX_CACHE_MB", 128, minimum=0)

LLM_MODEL = env.text("LLM_MODEL")
LLM_BASE_URL = env.url("LLM_BASE_URL")
LLM_API_KEY = env.text("LLM_API_KEY")
LLM_ANTHROPIC_URL = env.url("LLM_ANTHROPIC_URL") or "https://api.anthropic.com"
LLM_TIMEOUT_SECONDS = env.integer("LLM_TIMEOUT_SECONDS", 120, minimum=1)
LLM_CHUNK_CHARACTERS = env.integer("LLM_CHUNK_CHARACTERS", 6000, minimum=1000)

# Logs and metrics

METRICS_TOKEN = env.text("METRICS_TOKEN")
if TRACES_URL := env.url("TRACES_URL"):
    env.require_extra("TRACES_URL", extra="otel", module="opentelemetry.exporter.otlp.proto.http")
LOGGING = logs.configuration(
    env.choice("LOG_LEVEL", "info", ["debug", "info", "warning", "error"]).upper(),
    as_json=env.choice("LOG_FORMAT", "text", ["text", "json"]) == "json",
    with_content=DEBUG,
)

# Background work

WORKER_PROCESSES = env.integer("WORKER_PROCESSES", 1 if _cores < 4 else 2)
WORKER_THREADS = {
    **dict.fromkeys(["default", "bulk"], env.integer("WORKER_THREADS", 4)),
    "parsing": env.integer("PARSING_THREADS", 2),
}
LLM_THREADS = env.integer("LLM_THREADS", 4)
BROKER_URL = env.url("BROKER_URL", ["redis", "rediss", "amqp", "amqps"])
CELERY_BROKER_URL, CELERY_BROKER_USE_SSL = tls.verified(BROKER_URL or "pgmq://database")
PRIORITY_OF_RANK = list(range(10))
CELERY_BROKER_TRANSPORT_OPTIONS = connections.transport_options(BROKER_URL, PRIORITY_OF_RANK)
if BROKER_URL.startswith("amqp"):  # RabbitMQ alone takes the highest first
    PRIORITY_OF_RANK.reverse()
    CELERY_TASK_QUEUE_MAX_PRIORITY = CELERY_TASK_DEFAULT_PRIORITY = PRIORITY_OF_RANK[0]
CELERY_BROKER_CONNECTION_TIMEOUT = 1
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_POOL_LIMIT = 4
CELERY_TASK_PUBLISH_RETRY = False
CELERY_TASK_DEFAULT_QUEUE = "default"
CELERY_TASK_ACKS_LATE = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1  # What a worker has fetched, no priority can overtake.
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_PREFETCH_COUNT_REDUCTION = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = False
CELERY_BEAT_SCHEDULER = "memoryhub.broker.scheduler:Scheduler"
CELERY_BEAT_MAX_LOOP_INTERVAL = 5
CELERY_BEAT_SCHEDULE = schedule.PERIODIC_TASKS
