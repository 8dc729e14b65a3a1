from django.http import HttpResponse
from django.urls import path

app_name = "library"
urlpatterns = [
    path("library/", lambda request, **kwargs: HttpResponse(), name="index"),
    path("library/<path:path>", lambda request, **kwargs: HttpResponse(), name="doc"),
    path("settings/library/", lambda request, **kwargs: HttpResponse(), name="settings"),
]
