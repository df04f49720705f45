from django.db import Error, connection
from django.http import HttpRequest, HttpResponse, JsonResponse

from apps.index import embedding
from apps.language import reader
from memoryhub.web import responses


def healthz(request: HttpRequest) -> HttpResponse:
    """The process is alive. Says nothing of the database, which a restart would not mend."""
    return JsonResponse({"status": "ok"})


def readyz(request: HttpRequest) -> HttpResponse:
    """The database answers, and the models have loaded or failed to."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return responses.database_unavailable()
    if "loading" in (state := embedding.state(), reader.state()):
        return responses.problem(503, "starting", "A model is still loading.")
    return JsonResponse({"status": "ready", "embedding": state})
