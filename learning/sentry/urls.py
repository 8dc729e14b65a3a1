from django.urls import path

from learning.sentry import views

app_name = "sentry"
urlpatterns = [
    path("connect/", views.connect, name="connect"),
    path("connect/rotate/", views.rotate, name="rotate"),
]
