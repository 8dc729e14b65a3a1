from django.urls import path
from django.views import View

app_name = "sentry"
urlpatterns = [
    path("connect/", View.as_view(), name="connect"),
]
