from django.urls import path

from apps.schemas.api import profiles, schemas

SCHEMA = "agents/<slug:slug>/schema"
PROFILE = "agents/<slug:slug>/profile"

urlpatterns = [
    path(SCHEMA, schemas.CurrentSchema.as_view()),
    path(f"{SCHEMA}/preview", schemas.SchemaPreview.as_view()),
    path(f"{SCHEMA}/versions", schemas.SchemaVersions.as_view()),
    path(f"{SCHEMA}/versions/<int:number>", schemas.OneSchemaVersion.as_view()),
    path(f"{SCHEMA}/json-schema", schemas.JsonSchema.as_view()),
    path(f"{SCHEMA}/template", schemas.SchemaFromTemplate.as_view()),
    path("schema-templates", schemas.SchemaTemplates.as_view()),
    path(PROFILE, profiles.Profile.as_view()),
    path(f"{PROFILE}/history", profiles.ProfileHistory.as_view()),
    path(f"{PROFILE}/adaptations", profiles.Adaptations.as_view()),
]
