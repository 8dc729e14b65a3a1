from django.urls import path

from learning.scores import views

app_name = "scores"
urlpatterns = [
    path("scores/", views.score_list, name="list"),
    path("scores/ledger/", views.ledger, name="ledger"),
    path("scores/ledger/waive/", views.waive, name="waive"),
    path("settings/scoring/", views.scoring_settings, name="settings"),
]
