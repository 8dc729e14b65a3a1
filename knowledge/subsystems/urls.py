from django.urls import path
from django.views import View

app_name = "subsystems"
urlpatterns = [
    path("knowledge/", View.as_view(), name="list"),
    path("knowledge/<str:name>/", View.as_view(), name="detail"),
]
