from django.urls import path

from learning.retrospectives import views

app_name = "retrospectives"
urlpatterns = [
    path("retrospectives/", views.index, name="list"),
    path("retrospectives/hold/", views.hold_now, name="hold"),
    path("retrospectives/<int:pk>/", views.detail, name="detail"),
    path("retrospectives/insights/<int:pk>/", views.decide, name="decide"),
]
