from django.urls import path

from core.audit import views

app_name = "audit"
urlpatterns = [
    path("audit/", views.server_log, name="server"),
    path("p/<slug:slug>/settings/audit/", views.project_log, name="project"),
]
