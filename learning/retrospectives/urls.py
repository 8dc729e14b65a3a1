from django.urls import path
from django.views import View

app_name = "retrospectives"
urlpatterns = [
    path("retrospectives/", View.as_view(), name="list"),
    path("retrospectives/<int:pk>/", View.as_view(), name="detail"),
]
