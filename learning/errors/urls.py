from django.urls import path
from django.views import View

app_name = "errors"
urlpatterns = [
    path("errors/", View.as_view(), name="list"),
    path("errors/<int:pk>/", View.as_view(), name="detail"),
]
