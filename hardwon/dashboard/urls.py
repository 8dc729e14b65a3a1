from django.urls import path
from django.views import View

app_name = "dashboard"
urlpatterns = [
    path("dashboard/", View.as_view(), name="index"),
]
