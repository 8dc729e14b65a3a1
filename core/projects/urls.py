from django.http import HttpResponse
from django.urls import path

app_name = "projects"
urlpatterns = [
    path("", lambda request, **kwargs: HttpResponse(), name="list"),
    path("p/<slug:slug>/settings/", lambda request, **kwargs: HttpResponse(), name="settings"),
    path(
        "p/<slug:slug>/settings/members/", lambda request, **kwargs: HttpResponse(), name="members"
    ),
    path("p/<slug:slug>/settings/tokens/", lambda request, **kwargs: HttpResponse(), name="tokens"),
]
