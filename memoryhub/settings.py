"""All configuration. Each MEMORYHUB_* variable read here has a row in docs/settings.md."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from memoryhub import environment as env
from memoryhub import home
from memoryhub.postgres import Cluster

PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
DATA_DIR = home.data_folder()

DEBUG = env.boolean("DEBUG", False)
SECRET_KEY = env.text("SECRET_KEY") or home.stored_secret_key(DATA_DIR)

# Applications

INSTALLED_APPS = [
    "unfold",
    "unfold.contrib.filters",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "auditlog",
    "django_filters",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
    "apps.index",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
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

LANGUAGE_CODE = "en"
TIME_ZONE = "UTC"
USE_I18N = False
USE_TZ = True

# Logging in

LOGIN_URL = "/login"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = LOGIN_URL
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

# Addresses and HTTPS

PUBLIC_URL = env.origin("PUBLIC_URL")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.items("ALLOWED_HOSTS")]
if public_host := urlsplit(PUBLIC_URL).hostname:
    ALLOWED_HOSTS.append(f"[{public_host}]" if ":" in public_host else public_host)
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []

# Database

_external_database = env.postgres_url("DATABASE_URL")
DATABASE_IS_EMBEDDED = not _external_database
DATABASE_FSYNC = env.boolean("DATABASE_FSYNC", True)
DATABASE_POOL_SIZE = env.integer("DATABASE_POOL_SIZE", 8, minimum=0)
DATABASE_PARAMETERS: dict[str, Any] = {"connect_timeout": "5"} | (
    _external_database or Cluster(DATA_DIR).connection_parameters()
)
_options = dict(DATABASE_PARAMETERS)
if DATABASE_POOL_SIZE:
    _options["pool"] = {"min_size": 1, "max_size": DATABASE_POOL_SIZE, "timeout": 10}
DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": _options.pop("dbname"),
        "USER": _options.pop("user", ""),
        "PASSWORD": _options.pop("password", ""),
        "HOST": _options.pop("host", ""),
        "PORT": _options.pop("port", ""),
        "OPTIONS": _options,
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Files

MEDIA_ROOT = DATA_DIR / "files"
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
WHITENOISE_USE_FINDERS = True  # Served from where they are installed: no collectstatic step.

# Models

EMBEDDING_MODEL = env.text("EMBEDDING_MODEL", "Xenova/all-MiniLM-L6-v2")
EMBEDDING_BASE_URL = env.url("EMBEDDING_BASE_URL")
EMBEDDING_API_KEY = env.text("EMBEDDING_API_KEY")
MODEL_CACHE_DIR = env.path("MODEL_CACHE_DIR", Path("~/.cache/memoryhub/models"))
INDEX_CACHE_MB = env.integer("INDEX_CACHE_MB", 128, minimum=0)

LLM_MODEL = env.text("LLM_MODEL")
LLM_BASE_URL = env.url("LLM_BASE_URL")
LLM_API_KEY = env.text("LLM_API_KEY")

# Background work

CELERY_BEAT_SCHEDULE: dict[str, dict[str, Any]] = {
    "fill-vectors": {"task": "index.fill_vectors", "schedule": 30, "options": {"expires": 30}},
    "prune-index-changes": {"task": "index.prune_changes", "schedule": 3600},
}
