from django.urls import path
from django.views import View

app_name = "scores"
urlpatterns = [
    path("scores/", View.as_view(), name="list"),
    path("scores/ledger/", View.as_view(), name="ledger"),
    path("settings/scoring/", View.as_view(), name="settings"),
]
